import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileNameOf, safeName } from '../../../src/formats/files/file-name';
import { duplicatesOf } from '../../../src/formats/http/reply-headers';
import { withExtension } from '../../../src/formats/files/type-extension';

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
  ['https://h.test/x', 'attachment; filename="=?UTF-8?B?5aCx5ZGKLnBkZg==?="', '報告.pdf'],
  [
    'https://h.test/x',
    'attachment; filename="=?iso-8859-1?Q?caf=E9_?= =?utf-8?q?menu.pdf?="',
    'café menu.pdf',
  ],
  ['https://h.test/x', `attachment; filename*="UTF-8''%E2%82%AC.txt"`, '€.txt'],
  ['https://h.test/x', `attachment; filename*=UTF-8''%E2%82.txt; filename="caf%C3%A9.txt"`, 'café.txt'],
  ['https://h.test/x', `attachment; filename="good.txt"; filename*=nonsense`, 'good.txt'],
])('fileNameOf(%s, %s)', (url, header, name) => expect(fileNameOf(url, header)).toBe(name));

test.each([
  ['photo', 'image/jpeg', 'photo.jpg'],
  ['talk', 'Audio/MPEG; rate=1', 'talk.mp3'],
  ['get.php', 'application/pdf', 'get.pdf'],
  ['photo.png', 'image/jpeg', 'photo.png'],
  ['Makefile', 'text/plain', 'Makefile'],
  ['login', 'text/html', 'login'],
  ['blob', 'application/octet-stream', 'blob'],
  ['blob', undefined, 'blob'],
])('withExtension(%s, %s)', (name, type, expected) => expect(withExtension(name, type)).toBe(expected));

test.each([
  '<http://a.test/f>; rel=duplicate; pri=1; pref, <http://b.test/f>; rel=duplicate; pri=2',
  '<http://b.test/f>; pref; rel="duplicate"; pri=2; geo=de, <http://a.test/f>; rel=duplicate; pri=1; pref',
  '<http://a.test/f>; title="x; y, z"; rel=duplicate;pref ,<http://b.test/f>;rel=duplicate',
])('a bare parameter loses no mirror: %s', (header) => {
  expect(duplicatesOf(header, 'http://h.test/')).toEqual(['http://a.test/f', 'http://b.test/f']);
});
