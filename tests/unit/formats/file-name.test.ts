import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileNameOf, safeName } from '../../../src/formats/file-name';

test.each([
  ['report.pdf', 'report.pdf'],
  ['a:b.txt', 'a_b.txt'],
  ['in\u200bvoice\u202efdp.exe', 'invoicefdp.exe'],
  ['CON', 'CON_'],
  ['nul.tar.gz', 'nul_.tar.gz'],
  ['notes.txt. . ', 'notes.txt'],
  ['..', 'download'],
  ['.htaccess', '.htaccess'],
  [`${'é'.repeat(300)}.tar.gz`, `${'é'.repeat(111)}.tar.gz`],
])('safeName(%j)', (name, safe) => expect(safeName(name)).toBe(safe));

test('any text gives a name that every disk accepts, and that needs no second pass', () => {
  const part = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('.', ' ', '/', '\\', 'CON', 'x'.repeat(229)),
  );
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const name = safeName(parts.join(''));
      expect(name).not.toMatch(/^$|[<>:"/\\|?*\p{Control}\p{Format}]|[. ]$|^(con|nul|prn|aux)(\.|$)/iu);
      expect(Buffer.byteLength(name)).toBeLessThanOrEqual(240);
      expect(safeName(name)).toBe(name);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  ['https://h.test/a/caf%C3%A9%20menu.pdf?x=1', undefined, 'café menu.pdf'],
  ['https://h.test/100%.txt', undefined, '100%.txt'],
  ['https://h.test/pub/', undefined, 'pub'],
  ['https://h.test/', 'inline', 'h.test'],
  ['https://h.test/x', 'attachment; filename=two words.zip', 'two words.zip'],
  ['https://h.test/x', 'filename="bare.zip"', 'bare.zip'],
  ['https://h.test/x', `attachment; filename="a.txt"; filename*=UTF-8''%E2%82%AC%2541.txt`, '€%41.txt'],
  ['https://h.test/x', 'attachment; filename="cafÃ©.txt"', 'café.txt'],
  ['https://h.test/x', 'attachment; filename="café.txt"', 'café.txt'],
  ['https://h.test/x', 'attachment; filename="../../etc/passwd"', 'passwd'],
  ['https://h.test/x', 'attachment; filename=""', 'x'],
])('fileNameOf(%s, %s)', (url, header, name) => expect(fileNameOf(url, header)).toBe(name));
