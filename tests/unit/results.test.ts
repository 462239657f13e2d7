import { csvParseRows } from 'd3-dsv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvOf } from '../../src/formats/csv';
import { changesBetween } from '../../src/model/listing-changes';

test('no cell of a table can be read as a formula, and nothing else about it changes', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'=+-@;,"\t\n aé') });
  await fc.assert(
    fc.asyncProperty(cell, cell, async (a, b) => {
      const [, row] = csvParseRows(
        await csvOf([
          ['a', 'b'],
          [a, b],
        ]).text(),
      );
      expect(row!.map((text) => text.replaceAll("'", ''))).toEqual([a, b]);
      for (const part of row!.flatMap((text) => text.split(/[;\t\n]/)))
        expect(part).not.toMatch(/^[ "]*[=+\-@]/);
    }),
    { seed: 1 },
  );
});

test('a file is changed when its checksum is, or without one its link or size', () => {
  const file = (path, url, hex?, size?) => ({ path, url, size, checksum: hex && { algorithm: 'md5', hex } });
  const earlier = [
    file('a', '1/a', 'aa'),
    file('b', '1/b', 'bb'),
    file('c', 'c', undefined, 1),
    file('d', 'd'),
    file('e', 'e'),
  ];
  const now = [
    file('a', '2/a', 'aa'),
    file('b', '1/b', 'b2'),
    file('c', 'c', undefined, 2),
    file('d', 'd'),
    file('f', 'f'),
  ];
  expect(changesBetween(earlier, now)).toEqual({ added: ['f'], changed: ['b', 'c'], gone: ['e'] });
});
