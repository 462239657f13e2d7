import { csvParse, csvParseRows } from 'd3-dsv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvOf } from '../../src/formats/lists/tables/csv';
import { parseLinkList } from '../../src/formats/lists/link-list';
import { newDownload } from '../../src/engine/commands/new-download';
import { EMPTY_TALLY } from '../../src/model/jobs/group';
import { changesBetween } from '../../src/model/jobs/listing-changes';
import { unusedLink } from '../../src/save/results/given-links';
import { resultsCsv } from '../../src/save/results/results';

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
  expect(changesBetween({ files: earlier }, { files: now })).toEqual({
    added: ['f'],
    changed: ['b', 'c'],
    gone: ['e'],
    unsure: ['d'],
    unread: [],
    declined: [],
  });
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
  const crawl = { root: 'https://a.example/docs/', counts: { failed: 2 } };
  const link = { url: 'https://a.example/v.m3u8?token=hush' };
  const made = [
    { ...group, kind: 'site', name: 'a.example', status: { state: 'paused' }, crawl },
    { ...group, kind: 'video', name: 'v.mp4', status: { state: 'verifying' }, link, video: { prefix: '' } },
  ];
  const text = await resultsCsv([], made as never, () => '', { additions: [], isWholeList: true }).text();
  expect(csvParseRows(text).slice(1)).toEqual([
    [crawl.root, '', '', 'paused', '', '', '2 of the site’s addresses failed.', 'a.example/'],
    ['https://a.example/v.m3u8?token=***', '', '', 'queued', '', '', '', 'v.mp4'],
  ]);
  expect(parseLinkList(text)).toMatchObject({
    files: [{ name: 'v.mp4' }],
    notes: [expect.stringContaining(crawl.root)],
  });
});

const H = 'https://h.test';

function fileAt(link: string, addedAt: number, facts = {}) {
  const { download } = newDownload({ url: link }, { listed: true, groups: [], order: 0, addedAt });
  return { download: { ...download, ...facts }, path: download.name };
}

async function resultsOf(files, additions, isWholeList = true) {
  const text = await resultsCsv(files, [], ({ kind }) => kind, { additions, isWholeList }).text();
  return { text, lines: csvParse(text) };
}

test('results follow the links that were given, and not the rows', async () => {
  const [a, b, clicked, again] = [`${H}/a`, `${H}/b`, `${H}/clicked`, `${H}/again`];
  const bad = (link) => ({ link, problem: { kind: 'offline' } });
  const sources = [{ url: b }, { url: `${H}/fresh`, replacement: true }];
  const inGroup = ['1', '2'].map((name) => ({ ...fileAt(`${H}/repo/${name}`, 9), group: 'repo' }));
  const files = [fileAt(again, 7), fileAt(clicked, 2), ...inGroup, fileAt(b, 3, { sources }), fileAt(a, 1)];
  const additions = [
    { at: 1, links: [bad('typo'), bad(b), { link: `${H}/repo`, row: 'repo' }, a, `${H}/removed`, again, a] },
    { at: 3, links: [bad('typo'), b] },
    { at: 7, links: [again] },
  ];
  const { lines } = await resultsOf(files, additions);
  expect(lines.map(({ link, state, cause }) => `${link} ${state} ${cause}`.replaceAll(H, '').trim())).toEqual(
    [
      'typo not added offline',
      '/b queued The link was replaced by /fresh',
      '/repo/1 queued',
      '/repo/2 queued',
      '/a queued',
      '/a queued The same file as on an earlier line.',
      '/clicked queued',
      '/again queued',
    ],
  );
  expect((await resultsOf([fileAt(a, 1)], additions, false)).lines.map(({ link }) => link)).toEqual([a, a]);
});

test('no column of the results holds a key, and only a saved file has a saved path', async () => {
  const key = 'Xk3pQ9aB7cD2eF5gH8';
  const saved = { status: { state: 'saved', bytes: 'freed' }, savedAs: [{ in: 'all.zip', path: key }] };
  const commands = [`curl -u me:${key} '${H}/x' -d a`, `https//h.test/${key}/a?token=${key}`];
  const links = commands.map((text) => unusedLink({ text, problem: { kind: 'not-a-link', text } }));
  const files = [fileAt(`${H}/s/${key}`, 1, saved), fileAt(`${H}/a.bin`, 1)];
  const { text, lines } = await resultsOf(files, [{ at: 2, links }]);
  expect(text).not.toContain(key);
  expect(lines.map((line) => [line['saved path'], line.file])).toEqual([
    ['all.zip/***', '***'],
    ['', 'a.bin'],
    ['', ''],
    ['', ''],
  ]);
  expect(parseLinkList(text)).toMatchObject({ question: undefined });
  expect(parseLinkList(text).files[0]).toMatchObject({ url: `${H}/a.bin`, name: 'a.bin' });
});
