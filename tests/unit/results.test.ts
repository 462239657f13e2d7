import { csvParseRows } from 'd3-dsv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvOf } from '../../src/formats/csv';
import { parseLinkList } from '../../src/formats/link-list';
import { EMPTY_TALLY } from '../../src/model/group';
import { changesBetween } from '../../src/model/listing-changes';
import { resultsCsv } from '../../src/save/results';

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

test('results whose links differ only in what is masked stay separate files', () => {
  const row = (name, digit) =>
    `https://a.example/get?key=***,${name},,blocked,,md5:${digit.repeat(32)},Gone.`;
  const text = ['link,saved path,size,state,proof,hash,cause', row('a.bin', '1'), row('b.bin', '2')];
  expect(parseLinkList(text.join('\n'))).toMatchObject({
    files: [{ name: 'a.bin' }, { name: 'b.bin' }],
    rejected: [],
  });
});

test('a site and a video each have a line in the results, and the site is not imported as a file', async () => {
  const group = { id: 'id', order: 0, addedAt: 0, tally: EMPTY_TALLY };
  const crawl = { root: 'https://a.example/docs/', state: 'paused', counts: { failed: 2 } };
  const video = { link: { url: 'https://a.example/v.m3u8?token=hush' }, prefix: '' };
  const made = [
    { ...group, name: 'a.example', crawl },
    { ...group, name: 'v.mp4', video },
  ];
  const text = await resultsCsv([], made as never, () => '').text();
  expect(csvParseRows(text).slice(1)).toEqual([
    [crawl.root, 'a.example/', '', 'paused', '', '', '2 of the site’s addresses failed.'],
    ['https://a.example/v.m3u8?token=***', 'v.mp4', '', 'queued', '', '', ''],
  ]);
  expect(parseLinkList(text)).toMatchObject({
    files: [{ name: 'v.mp4' }],
    notes: [expect.stringContaining(crawl.root)],
  });
});
