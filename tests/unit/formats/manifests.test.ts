import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { dsvFormat } from 'd3-dsv';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectedPath, toldApart } from '../../../src/formats/files/file-place';
import { readFileText, readImported } from '../../../src/formats/lists/imported-file';
import { samplePath } from './samples';

const H = 'https://h.test';
const hash = (text, algorithm = 'sha256') => createHash(algorithm).update(text).digest('hex');
const [A, B, M] = [hash('a'), hash('b'), hash('a', 'md5')];
const SHORT = { [A]: 'A', [B]: 'B', [M]: 'M' };

/** Each file as `link path hash size mirrors`. */
const brief = ({ files }) =>
  files.map(({ url, name, path, folder, checksum, size, mirrors = [], copies = [] }) =>
    [
      url.replace(H, ''),
      path ?? name ?? (folder && `${folder}/`),
      ...copies,
      SHORT[checksum?.hex] ?? checksum?.hex,
      size,
      ...mirrors,
    ]
      .filter((part) => part !== undefined)
      .join(' '),
  );
const read = (text, roles?) => readImported(text, undefined, roles && new Map(Object.entries(roles)));

test.each([
  [
    `My data;;;\r\n\r\nFile Name;Download URL;SHA-256;Size (bytes)\r\na b.zip;${H}/1;${A.toUpperCase()};1.200\r\n;;;`,
    ['/1 a b.zip A 1200'],
  ],
  [`From ${H}/about\nname,url\na.zip,${H}/1`, ['/1 a.zip']],
  [`"a b.zip" "${H}/1" "${M}"`, ['/1 a b.zip M']],
  [
    `fastq_ftp,fastq_galaxy,fastq_md5,sra_ftp,sra_sha256\nh.test/1,h.test/1,${M},h.test/2,${A}`,
    ['/1 M', '/2 A'],
  ],
  [`[{"href":"${H}/1","sums":[{"type":"md5","value":"${M}"},{"type":"sha256","value":"${A}"}]}]`, ['/1 A']],
  [`Datei,Adresse,Prüfsumme\na.zip,${H}/1,${A}`, ['/1 a.zip A']],
  [`#path\turl\tmd5\n\t${H}/1\t${M}\nx/b.zip\t${H}/2\t`, ['/1 M', '/2 x/b.zip']],
  [`a.zip,${H}/1,${A}\nb.zip,${H}/2,${B}`, ['/1 a.zip A', '/2 b.zip B']],
  [`${H}/get?id=1,${A}`, ['/get?id=1 A']],
  [`${H}/a.zip,b.zip`, ['/a.zip b.zip']],
  [`${A}  ${H}/1\nmy b.zip ${H}/2 sha256:${B}\n${H}/c.zip d.zip`, ['/1 A', '/2 my b.zip B', '/c.zip d.zip']],
  [`${H}/1\nSHA256: ${A}\n${H}/2\n${B}`, ['/1 A', '/2 B']],
  [`| name | link | hash |\n|---|---|---|\n| a.zip | [get](${H}/1) | \`${A}\` |`, ['/1 a.zip A']],
  [`name,notes,url\nReport,"two\nlines, <a href=x>",${H}/1.pdf`, ['/1.pdf Report.pdf']],
  [
    `dir,filename,url,mirror,homepage\nx,a.zip,${H}/1,https://m.test/1,${H}/about`,
    ['/1 x/a.zip https://m.test/1'],
  ],
  [`url,url2,md5,sha256\n${H}/a.zip,https://m.test/a.zip,${M},${A}`, ['/a.zip A https://m.test/a.zip']],
  [`sample,fastq_1,fastq_2,md5_2,sha256_1\ns,${H}/1,${H}/2,${M},${A}`, ['/1 A', '/2 M']],
  [`ftp,bytes,sha256\nh.test/1;h.test/2,3;4,${A};${B}`, ['/1 A 3', '/2 B 4']],
  ...['Size (kB)', 'size_KiB', 'SizeInKBytes', 'Size (kilobytes)', 'Size (K)', 'size (Mo)'].map((title) => [
    `url,${title}\n${H}/1,1200`,
    ['/1'],
  ]),
  ...['Folder Name', 'Folder Path', 'Destination', 'Destination Folder', 'Save to'].map((title) => [
    `${title},File Name,URL\n2023,a.csv,${H}/1\n2024,a.csv,${H}/2`,
    ['/1 2023/a.csv', '/2 2024/a.csv'],
  ]),
  [`url,path\n${H}/a.csv,raw/2024\n${H}/c.csv,clean`, ['/a.csv raw/2024/', '/c.csv clean/']],
  [`url,path\n${H}/1,raw\n${H}/2,raw`, ['/1 raw/', '/2 raw/']],
  [`url,path\n${H}/1,bin/tool\n${H}/2,LICENSE`, ['/1 bin/tool', '/2 LICENSE']],
  [
    `<?xml version="1.0"?><!-- <b> --><rss><channel><link>${H}/</link><item><link>${H}/ep1</link>
    <description><![CDATA[<a href="${H}/ad">ad</a>]]></description><media:content url="${H}/1.ogg"/>
    <enclosure url="${H}/1.mp3?a=1&amp;b=2" length="1"/></item><item><media:content url="${H}/2.mp4"/></item></channel></rss>`,
    ['/1.mp3?a=1&b=2', '/2.mp4'],
  ],
  [
    `<feed xml:base="${H}/x/"><entry><link href="page"/><link rel="enclosure" href="1.mp3"/></entry></feed>`,
    ['/x/1.mp3'],
  ],
  [`url,size,commit\n${H}/1,1.5 MB,${hash('a', 'sha1')}`, ['/1']],
  [
    `{"home":"${H}","files":[{"key":"a.zip","size":3,"checksum":"md5:${M}","links":{"self":"${H}/1"}}]}`,
    ['/1 a.zip M 3'],
  ],
  [
    `{"a.zip":{"urls":["${H}/1","https://m.test/2"],"hashes":{"sha256":"${A}"}},"b.zip":"${H}/3"}`,
    ['/1 a.zip A https://m.test/2', '/3 b.zip'],
  ],
  [`{"url":"${H}/1","path":"x/a.zip"}\n{"url":"${H}/2","md5":"${M}"}`, ['/1 x/a.zip', '/2 M']],
  [`["${H}/1", "${H}/2"]`, ['/1', '/2']],
  [`[["a.zip","${H}/1","${A}"]]`, ['/1 a.zip A']],
  [
    `${H}/1#sha256=${A}\n${H}/2#egg=x&md5=${M}\n${H}/3#checksum=sha256%3A${B}\n${H}/4#md5`,
    [`/1#sha256=${A} A`, `/2#egg=x&md5=${M} M`, `/3#checksum=sha256%3A${B} B`, '/4#md5'],
  ],
  [
    `#!/bin/sh\nB=${H}\nmkdir x && wget -nc -P x "$B/1"\necho see ${H}/help\nwget \\\n --output-document=b.zip $B/2`,
    ['/1 x/', '/2 b.zip'],
  ],
  [
    `#!/bin/bash\nsite='${H}/search'\nwget $opts "$url"\nfiles="$(cat <<EOF\n'a.nc' '${H}/1' 'MD5' '${M}'\nEOF\n)"`,
    ['/1 a.nc M'],
  ],
  [
    `curl -o 'x/#1.zip' '${H}/{a,b}'\ncurl ${H}/c > c.zip 2>/dev/null\naria2c -x 4 -d y -o d.zip ${H}/d`,
    ['/a x/a.zip', '/b x/b.zip', '/c c.zip', '/d y/d.zip'],
  ],
  [
    `link,saved path,size,state,proof,hash,cause\n${H}/1,a.zip,3,saved,verified,sha256:${A},\n${H}/2,'=b.zip,,blocked,,sha256:${B},Not at ${H}/2.`,
    ['/2 =b.zip B'],
  ],
])('reads %j', (text, expected) => {
  const list = read(text);
  expect(brief(list)).toEqual(expected);
  expect(list).toMatchObject({ rejected: [], question: undefined });
});

test('what was understood is said, and so is what was not used', () => {
  expect(read(`run,url,md5\nr1,${H}/1,${M}`).notes).toEqual([
    'Columns not used: “run”.',
    'Columns read: “url” as link, “md5” as checksum.',
  ]);
  expect(read(`Get ${H}/1 and ${H}/2, with ${M}, as my.zip`).notes.join()).toContain(`${M}, my.zip`);
});

test('a row that cannot have its checksum does not start, and goes back under its header', () => {
  const bad = [
    `a.zip,${H}/1,${A.slice(1)}`,
    `b.zip,${H}/2,${M}`,
    `c, d.zip,${H}/3,${A}`,
    `e.zip,,${A}`,
    `,${H}/5;${H}/6,${A}`,
  ];
  const list = read(['name,url,sha256', ...bad, `f.zip,${H}/7,${B}`].join('\n'));
  expect(brief(list)).toEqual(['/7 f.zip B']);
  expect(list.rejected.map(({ text }) => text).join('\n')).toBe(['name,url,sha256', ...bad].join('\n'));
  expect(read(`${H}/1#sha256=${A.slice(1)}`)).toMatchObject({ files: [], rejected: { length: 1 } });
});

test.each([
  [`url,sha256,unpacked_sha256\n${H}/1,${A},${B}`, { unpacked_sha256: 'unused' }, ['/1 A']],
  [`id,url\n${M},${H}/1`, { id: 'checksum' }, ['/1 M']],
  [`left,right,md5\n${H}/1,${H}/2,${M}`, { left: 'unused' }, ['/2 M']],
  [`a.zip,b.zip,${H}/1`, { 'column 1': 'unused' }, ['/1 b.zip']],
])('%j is asked about', (text, roles, expected) => {
  expect(read(text).question).toBeDefined();
  expect(read(text, roles).question).toBeUndefined();
  expect(brief(read(text, roles))).toEqual(expected);
});

test('a table gives every name and hash, in any order of columns and with any separator', () => {
  const name = fc.stringMatching(/^[a-zé][a-z ,;"'=é]{0,12}[a-z]\.zip$/);
  const titles = fc.shuffledSubarray(['name', 'url', 'sha256', 'size', 'note'], { minLength: 5 });
  fc.assert(
    fc.property(
      fc.array(name, { minLength: 1 }),
      titles,
      fc.constantFrom(',', ';', '\t'),
      (names, columns, separator) => {
        const rows = names.map((name, size) => ({
          name,
          url: `${H}/get?id=${size},1`,
          sha256: hash(name),
          size,
          note: 'x\ny',
        }));
        const { files } = read(dsvFormat(separator).format(rows, columns));
        expect(files).toMatchObject(
          rows.map(({ name, url, sha256, size }) => ({ name, url, size, checksum: { hex: sha256 } })),
        );
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  [
    ['/pub/2023/raw/data.gz', '/pub/2024/raw/data.gz', '/pub/other.gz'],
    ['2023/data.gz', '2024/data.gz', 'other.gz'],
  ],
  [
    ['/a/1/d.gz', '/a/2/d.gz', '/b/1/d.gz'],
    ['a/1/d.gz', 'a/2/d.gz', 'b/1/d.gz'],
  ],
  [
    ['/d.gz?id=1&token=x', '/d.gz?id=2&token=x'],
    ['id=1/d.gz', 'id=2/d.gz'],
  ],
  [
    ['/d.gz', 'https://m.test/d.gz'],
    ['h.test/d.gz', 'm.test/d.gz'],
  ],
  [
    ['/1/download', '/2/download'],
    ['download', 'download'],
  ],
  [
    [`/${A}/d.gz`, `/${B}/d.gz`],
    ['ca9781/d.gz', '3e23e8/d.gz'],
  ],
])('%j are told apart', (links, paths) => {
  expect(toldApart(links.map((link) => ({ url: new URL(link, H).href }))).map(expectedPath)).toEqual(paths);
});

describe.skipIf(!existsSync(samplePath('../lists')))('lists as people’s tools write them', () => {
  const list = async (name) =>
    readImported(await readFileText(new File([readFileSync(samplePath(`../lists/${name}`))], name)), name);
  test.each([
    [
      'name-sha256.csv',
      ['Alpha report.zip A 1200', 'Beta data.tar.gz B 34000', `Gamma notes.pdf ${hash('c')} 560`],
    ],
    ['folder-columns.csv', ['2023/a.csv A', '2024/a.csv B']],
    ['path-of-folders.csv', ['raw/2024/', 'raw/2024/', 'clean/']],
    ['ena-paired.tsv', ['M 100', `${hash('b', 'md5')} 200`]],
    ['esgf-rows.txt', ['tas_2015.nc A']],
    ['minified.json', ['', 'two.bin', '']],
    ['idm.ef2', ['', '']],
    ['wget-lines.sh', ['sampleA_1.fastq.gz', 'b.zip', 'c.zip', '']],
    ['curl-lines.sh', ['www.out/x/a.zip', '', '']],
    ['aria2-dirs.input', ['sub/', 'one/ two/same.bin']],
    ['latin1.meta4', ['Übersicht café.zip A 1200 https://b.example.org/alpha.zip', 'beta.iso B 34000']],
  ])('%s', async (name, expected) => {
    const result = await list(name);
    expect(brief(result).map((file) => file.replace(/^\S+ ?/, ''))).toEqual(expected);
    expect(result).toMatchObject({ rejected: [], question: undefined });
  });

  test('headers come along', async () => {
    expect(Object.keys((await list('idm.ef2')).files[0].headers)).toEqual([
      'referer',
      'user-agent',
      'cookie',
    ]);
    expect((await list('wget-lines.sh')).files[3].headers).toEqual({
      referer: 'https://www.example.org/page',
    });
  });

  test.each(['SHA256SUMS-cp1252', 'aria2-cp1252.input'])('%s is refused', async (name) => {
    await expect(list(name)).rejects.toMatchObject({
      problem: { detail: expect.stringMatching(/not UTF-8.*Save it/) },
    });
  });
});

test.each([
  ['disk.iso.torrent', 'd8:announce13:http://t.test4:infod6:pieces2:\xff\xfeee', /is a torrent/],
  ['download', 'd4:infod6:lengthi5e6:pieces2:\xff\xfeee', /is a torrent/],
  ['SHA256SUMS.gpg', '\x89\x02\x33\x04\x00\x01\x0a', /binary PGP file/],
  ['links.txt.gz', '\x1f\x8b\x08\x00', /not a text file. Unpack/],
])('%s is refused for what it is', async (name, content, cause) => {
  await expect(readFileText(new File([Buffer.from(content, 'latin1')], name))).rejects.toMatchObject({
    problem: { detail: expect.stringMatching(cause) },
  });
});

test('a feed without enclosures gives no pages in their place', () => {
  expect(() => read(`<rss><item><link>${H}/post</link></item></rss>`)).toThrow();
});
