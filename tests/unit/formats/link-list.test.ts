import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readFileText, readImported } from '../../../src/formats/lists/imported-file';
import { parseLinkList } from '../../../src/formats/lists/link-list';
import { hasSamples, sample } from './samples';

const H = 'https://h.test';
const SHA1 = 'da39a3ee5e6b4b0d3255bfef95601890afd80709';
const urls = (text) => parseLinkList(text).files.map(({ url }) => url.replace(H, ''));
const refusal = (text) => {
  try {
    return parseLinkList(text);
  } catch (error) {
    return error.problem;
  }
};

test.each([
  [`\ufeff# mine\r\n\r\n  ${H}/a.zip \r\n${H}/b.zip\r${H}/a.zip`, ['/a.zip', '/b.zip']],
  [`${H}/Annual report (final).pdf`, ['/Annual%20report%20(final).pdf']],
  [`${H}/Hits [1990-1999].zip`, ['/Hits%20[1990-1999].zip']],
  [`${H}/[group] show/é.mkv`, ['/[group]%20show/%C3%A9.mkv']],
  [`${H}/a,b.zip\n${H}/get?ids=1,2;3`, ['/a,b.zip', '/get?ids=1,2;3']],
  [`${H}/web/2020/https://old.test/a.zip`, ['/web/2020/https://old.test/a.zip']],
  ['h.test/a.zip\nlocalhost:8080/b\nHTTPS://H.TEST/C', ['/a.zip', 'http://localhost:8080/b', '/C']],
  [`${H}/a.zip ${H}/b.zip, ${H}/c.zip`, ['/a.zip', '/b.zip', '/c.zip']],
  [`${H}/a.zip is the new one`, ['/a.zip']],
  [`Get it (${H}/a_(1).zip), or [this](${H}/b.zip). See notes.txt.`, ['/a_(1).zip', '/b.zip']],
  [`- <${H}/a b>\n2. "${H}/b.zip",`, ['/a%20b', '/b.zip']],
  [`name,url,size\n"Smith, J",${H}/a b.zip,12\nx,"${H}/c,d.zip",3`, ['/a%20b.zip', '/c,d.zip']],
  [`URL;Size\n${H}/get?id=1;12`, ['/get?id=1']],
  [`${H}/a.zip,12\n${H}/b.parquet;3 MB;x`, ['/a.zip', '/b.parquet']],
  [`${H}/a.pdf;jsessionid=1\n${H}/St.Paul,MN.pdf`, ['/a.pdf;jsessionid=1', '/St.Paul,MN.pdf']],
  [`${H}/get?u=a,https://o.test/x\n${H}/get?id=1,${H}/b`, ['/get?u=a,https://o.test/x', '/get?id=1', '/b']],
  [`name,url\na,${H}/a\n${H}/q?box=1,2,3`, ['/a', '/q?box=1,2,3']],
  [`${H}/2023/a.csv\t${H}/2024/a.csv`, ['/2023/a.csv', '/2024/a.csv']],
  [
    `${H}/m.safetensors 4.5GB\n${H}/a.7z 2024/01/05\n${H}/get?id=1,`,
    ['/m.safetensors', '/a.7z', '/get?id=1'],
  ],
  [`${H}/track #1.mp3\n#2 ${H}/b.zip\n# ${H}/old.zip`, ['/track%20%231.mp3', '/b.zip']],
  [`[url]${H}/a.zip[/url] **${H}/b.zip**\n下载：${H}/c.zip，谢谢`, ['/a.zip', '/b.zip', '/c.zip']],
  [`<td>${H}/a?x=1&amp;y=2</td><td>3</td>`, ['/a?x=1&y=2']],
  [`name,url,size\n<b>A</b>,${H}/a.zip,12`, ['/a.zip']],
  ['aws s3 cp s3://b/k.zip .', ['s3://b/k.zip']],
  [`sudo curl -O ${H}/a && curl -O "${H}/p[1-2]"`, ['/a', '/p1', '/p2']],
  [`${H}/a.zip\t${H}/b.zip`, ['/a.zip', '/b.zip']],
  [
    `<base href="${H}/d/"><a href="a.zip?x=1&amp;y=2">${H}/d/a…</a> or ${H}/b.zip`,
    ['/d/a.zip?x=1&y=2', '/b.zip'],
  ],
  [`${H}/p[08-10].bin`, ['/p08.bin', '/p09.bin', '/p10.bin']],
  [`${H}/[a-b]/[0-10:10]`, ['/a/0', '/a/10', '/b/0', '/b/10']],
  ['http://[::1]:81/a\nhf://org/model\ndata:,a b', ['http://[::1]:81/a', 'hf://org/model', 'data:,a b']],
])('reads %j', (text, expected) => {
  expect(urls(text)).toEqual(expected);
  expect(parseLinkList(text).rejected).toEqual([]);
});

test('a sentence is no title row', () => {
  expect(urls(`Links, in order\nHere are the links, enjoy\n${H}/q?box=1,2`)).toEqual(['/q?box=1,2']);
});

test('bad lines are handed back with their cause, and the rest are read', () => {
  const { files, rejected } = parseLinkList(
    `report.zip\n${H}/a\nmagnet:?xt=1\nhttp://\n${H}/b\n checksum=md5=12`,
  );
  expect(files).toEqual([{ url: `${H}/a` }]);
  expect(rejected.map(({ text, problem }) => [text, problem.kind])).toEqual([
    ['report.zip', 'not-a-link'],
    ['magnet:?xt=1', 'unsupported-scheme'],
    ['http://', 'not-a-link'],
    [`${H}/b\n checksum=md5=12`, 'unusable-entry'],
  ]);
});

test('a well-formed link on its own line comes through unchanged', () => {
  const link = fc.webUrl({ withQueryParameters: true }).map((url) => new URL(url).href);
  fc.assert(
    fc.property(link, (url) => {
      // Sentence punctuation after a file's extension is the one thing that is dropped.
      fc.pre(!/\.\w+[.,;]|,$/.test(url.replace(/\/\/[^/]+/, '')));
      expect(parseLinkList(url).files).toEqual([{ url }]);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('no text makes the reader throw', () => {
  const part = fc.oneof(
    fc.string(),
    fc.constantFrom(H, '\n', '\t', 'curl -', '"', '${', '^"', ' out=', '[1-2]', '<a href='),
  );
  fc.assert(
    fc.property(fc.array(part), (parts) =>
      parseLinkList(parts.join('')).files.every(({ url }) => URL.canParse(url)),
    ),
    { seed: 1, numRuns: 3000 },
  );
});

test('aria2 options apply to the link above them', () => {
  const text = `${H}/a\thttps://m.test/b\n  out=x.iso\n  dir=/srv/../iso\n  checksum=sha-1=${SHA1}\n  header=X-Key: 1\n  split=4\n${H}/c`;
  expect(parseLinkList(text)).toEqual({
    given: [`${H}/a`, `${H}/c`],
    files: [
      {
        url: `${H}/a`,
        mirrors: ['https://m.test/b'],
        name: 'x.iso',
        path: 'srv/iso/x.iso',
        checksum: { algorithm: 'sha1', hex: SHA1, from: 'user' },
        headers: { 'x-key': '1' },
      },
      { url: `${H}/c` },
    ],
    rejected: [],
    notes: ['These aria2 options were ignored: split.'],
  });
});

describe('Copy as cURL', () => {
  const file = { url: `${H}/f[1-2]?a=%20&b=1`, headers: { cookie: 'id="it\'s!"', referer: `${H}/` } };
  test.each([
    String.raw`curl '${H}/f\[1-2\]?a=%20&b=1' \
  -H 'Range: bytes=0-' \
  -b $'id="it\'s\u0021"' \
  -H 'Referer: ${H}/' --compressed ;`,
    String.raw`curl ^"${H}/f^\[1-2^\]?a=^%^20^&b=1^" ^
  -H ^"sec-ch-ua: ^\^"Chromium^\^"^" ^
  -b ^"id=^\^"it's^!^\^"^" ^
  -H ^"Referer: ${H}/^" &`,
  ])('%s', (command) => {
    expect(parseLinkList(`${command}\n${H}/next`.replaceAll('\n', '\r\n'))).toEqual({
      files: [file, { url: `${H}/next` }],
      given: [file.url, `${H}/next`],
      rejected: [],
      notes: [],
    });
  });

  test('a typed command', () => {
    expect(parseLinkList(`curl -fsSLo out.bin -u me:pw ${H}/a?x=1 | sh`).files).toEqual([
      { url: `${H}/a?x=1`, name: 'out.bin', headers: { authorization: `Basic ${btoa('me:pw')}` } },
    ]);
  });

  test.each([
    [`curl '${H}/a' --data-raw 'x=1'`, /sends data/],
    [`curl -H "Authorization: $TOKEN" ${H}/a`, /\$TOKEN/],
    [`curl ${H}/a?x=1&y=2`, /outside quotes/],
    [`curl -H $'A: 1\\r\\nB: 2' ${H}/a`, /header/],
  ])('%s is refused', (command, cause) => {
    const { files, rejected } = parseLinkList(command);
    expect(files).toEqual([]);
    expect(rejected[0].problem.detail).toMatch(cause);
  });
});

test('limits', async () => {
  expect(urls(`${H}/[1-100000]`)).toHaveLength(100_000);
  expect(refusal(`${H}/[1-100000]\n${H}/more`).kind).toBe('too-many-links');
  expect(refusal(`${H}/[1-99999][1-999999999999]`).kind).toBe('too-many-links');
  await expect(readFileText({ name: 'a', size: 50_000_001 })).rejects.toThrow('list-too-large');
  expect(refusal('<!DOCTYPE m [<!ENTITY a "&a;&a;">]><metalink>&a;</metalink>').detail).toMatch(/entities/);
  expect(refusal(`<metalink><file name="a"><url>${H}/a`).detail).toMatch(/cut short/);
});

test('an imported file is known by its content', async () => {
  const read = async (name, bytes) => readImported(await readFileText(new File([bytes], name)), name);
  expect((await read('a.txt', Buffer.from(`\ufeff${H}/é`, 'utf16le'))).files).toEqual([
    { url: `${H}/%C3%A9` },
  ]);
  const refused = await read('a.txt', Buffer.from(`${H}/é`, 'latin1')).catch(({ problem }) => problem);
  expect(refused.detail).toMatch(/UTF-8/);
  const declared = `<?xml version="1.0" encoding="ISO-8859-1"?><metalink><file name="é"><url>${H}/a</url></file></metalink>`;
  expect((await read('a.meta4', Buffer.from(declared, 'latin1'))).files[0].name).toBe('é');
  expect((await read('a.iso.sha1', SHA1)).entries).toEqual([{ name: 'a.iso', algorithm: 'sha1', hex: SHA1 }]);
  expect((await read('notes', `1. ${H}/a.iso\n${SHA1}  a.iso`)).files).toMatchObject([
    { checksum: { hex: SHA1 } },
  ]);
  await expect(read('a.xlsx', 'PK\0\0')).rejects.toThrow('unusable-entry');
  await expect(read('a.txt', 'Dear all')).rejects.toThrow('unusable-entry');
});

describe.skipIf(!hasSamples)('public samples', () => {
  const read = (name) => parseLinkList(sample(name));

  test('aria2 input', () => {
    expect(read('link-lists/aria2-input.txt').files).toEqual([
      {
        url: 'http://alpha/file',
        mirrors: ['http://bravo/file', 'http://charlie/file'],
        name: 'myfile.out',
        path: 'mydownloads/myfile.out',
      },
      { url: 'http://delta/file.iso' },
    ]);
  });

  test('Metalink 4', () => {
    const { files, notes } = read('metalink/metalink4.xml');
    expect(files).toMatchObject([
      {
        url: 'ftp://ftp.example.com/example.ext',
        mirrors: ['http://example.com/example.ext'],
        size: 786430,
        checksum: { algorithm: 'sha1' },
        pieces: { algorithm: 'sha256', length: 262144, hashes: { length: 3 } },
      },
    ]);
    expect(notes[0]).toMatch(/torrent.*md5/);
  });

  test('Metalink 3', () => {
    const { files, notes } = read('metalink/metalink3.xml');
    expect(files.map(({ name }) => name)).toHaveLength(4);
    // Its own hash is unusable, but a later file has the same link.
    expect(files[2]).toMatchObject({ checksum: { algorithm: 'sha1' }, copies: { length: 1 } });
    expect(files[1]).toMatchObject({ checksum: { algorithm: 'sha1' }, pieces: { algorithm: 'sha1' } });
    expect(notes.join()).toMatch(/notsupported.*torrent.*same link: Unsupported/);
    expect(read('metalink/2files.metalink').files).toHaveLength(2);
    expect(read('metalink/metalink_good_02.xml').files.map(({ mirrors }) => mirrors.length)).toEqual([
      2, 2, 2,
    ]);
  });

  test('a mirror list, and a damaged one', () => {
    const [file] = read('metalink/metalink_good_01.xml').files;
    const listed = sample('metalink/metalink_good_01.xml').match(/(?<=>)(https?|ftp):[^<]+/g);
    expect(new Set([file.url, ...file.mirrors])).toEqual(new Set(listed));
    expect(file).toMatchObject({ size: 4309, checksum: { algorithm: 'sha512' } });
    const bad = read('metalink/metalink_bad_01.xml');
    expect(bad.files).toMatchObject([{ mirrors: { length: 1 }, checksum: { algorithm: 'sha512' } }]);
    expect(bad.notes[0]).toMatch(/malformed size/);
  });
});
