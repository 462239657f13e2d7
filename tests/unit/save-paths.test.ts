import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DistinctPaths } from '../../src/formats/files/paths';

const segment = fc.oneof(
  fc.constantFrom(
    'a',
    'A',
    'a (2)',
    'a.txt',
    'A.TXT',
    'é',
    'e\u0301',
    '.',
    '..',
    '',
    'CON',
    'a.',
    'C:',
    'a\\..',
  ),
  fc.string({ unit: 'binary', maxLength: 4 }),
);
const paths = fc.array(
  fc.array(segment, { maxLength: 4 }).map((names) => names.join('/')),
  { maxLength: 30 },
);

test('no path leaves its folder, or meets another on a case-blind disk', () => {
  fc.assert(
    fc.property(paths, (wanted) => {
      const distinct = new DistinctPaths();
      const given = wanted.map((path) => distinct.claim(path));
      const onDisk = given.map((path) => path.normalize('NFC').toLowerCase());
      expect(new Set(onDisk).size).toBe(wanted.length);
      for (const path of onDisk) {
        expect(onDisk.filter((other) => other.startsWith(`${path}/`))).toEqual([]);
        for (const name of path.split('/')) expect(name).toMatch(/^[^\\:]*[^\\:. ]$/);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('files of one folder stay together when it is renamed', () => {
  const distinct = new DistinctPaths();
  const given = ['docs', 'docs/a', 'docs/b', 'Docs/a'].map((path) => distinct.claim(path));
  expect(given).toEqual(['docs', 'docs (2)/a', 'docs (2)/b', 'Docs (3)/a']);
});
