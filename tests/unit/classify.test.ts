import { expect, test } from 'vitest';
import type { Head } from '../../src/engine/http/head';
import { classify } from '../../src/engine/ingest/classify/classify';
import type { Exchange } from '../../src/engine/ingest/classify/verdict';
import { newDownload } from '../../src/engine/commands/new-download';
import type { Download } from '../../src/model/download';

const NOW = Date.UTC(2030, 0, 1);
const dateAt = (ms: number) => new Date(ms).toUTCString();
const DATE = dateAt(NOW - 1e9);
const PAGE = new TextEncoder().encode('<!DOCTYPE html><title>Sign in</title>');
const version = {
  etag: '"a"',
  lastModified: DATE,
  type: 'application/zip',
  url: 'http://h/f.zip',
  place: 'http://h/f.zip',
  seenAt: NOW - 5000,
  dateIsOld: true,
};
const clockDated = {
  version: { ...version, etag: undefined, lastModified: dateAt(NOW - 5000), dateIsOld: false },
};

/** Unless a case says otherwise: 400 of 1,000 bytes are stored, [300, 600) was asked for, and that is what came. */
function verdictOn(head: Partial<Head>, known: Partial<Download> = {}, exchange: Partial<Exchange> = {}) {
  const fresh = newDownload(
    { url: 'http://h/f.zip' },
    { listed: true, groups: [], order: 0, addedAt: 0 },
  ).download;
  const download = {
    ...fresh,
    version,
    total: 1000,
    totalConfirmed: true,
    stored: [{ start: 0, end: 400 }],
    ...known,
  };
  return classify(
    { asked: { start: 300, end: 600 }, download, source: download.sources[0]!, now: NOW, ...exchange },
    {
      ...version,
      status: 206,
      route: 'direct',
      showsAllHeaders: false,
      encoded: false,
      length: 300,
      range: { start: 300, end: 600 },
      total: 1000,
      opening: Uint8Array.of(1, 2, 3),
      ...head,
    },
  );
}

const hidden = { range: undefined, total: undefined, etag: undefined };
const first = { version: undefined, total: undefined, totalConfirmed: false, stored: [] };
const fromStart = { asked: { start: 0, end: Infinity } };
const take = (offset: number, more = {}) => ({ kind: 'take', offset, ...more });
const wait = (kind: string, more = {}) => ({ kind: 'wait', problem: { kind }, ...more });
const ask = (kind: string, evidence?: string) => ({
  kind: 'ask',
  problem: { kind, ...(evidence && { evidence }) },
});

const CASES: [string, Parameters<typeof verdictOn>, object][] = [
  ['the range asked for', [{}], take(300, { assumed: false })],
  ['a hidden range of the right length', [hidden], take(300, { assumed: true })],
  ['a hidden range that is shorter', [{ ...hidden, length: 100 }], take(300, { end: 400 })],
  ['a hidden range that is longer', [{ ...hidden, length: 350 }], { kind: 'compare', early: 50 }],
  ['a hidden range as long as the file', [{ ...hidden, length: 1000 }], { kind: 'compare', orWhole: true }],
  ['a range that starts early', [{ range: { start: 256, end: 600 } }], take(256)],
  ['a range that starts late', [{ range: { start: 301, end: 600 } }], wait('odd-reply')],
  ['a range that ends past the file', [{ range: { start: 300, end: 1001 } }], take(300, { end: 1000 })],
  ['200 with the whole file', [{ ...hidden, status: 200, length: 1000 }], take(0, { whole: true })],
  ['200 with the slice', [{ ...hidden, status: 200 }], take(300, { whole: false })],
  [
    '200 without a length',
    [{ ...hidden, status: 200, length: undefined }],
    { kind: 'compare', orWhole: true },
  ],
  [
    'a first reply',
    [{ ...hidden, length: 1000 }, first, fromStart],
    take(0, { learned: { total: 1000, totalConfirmed: false } }),
  ],
  ['another total', [{ total: 1001 }], ask('changed', 'length')],
  ['another date', [{ lastModified: dateAt(NOW - 1e8) }], ask('changed', 'date')],
  [
    'another date under a checksum',
    [{ lastModified: dateAt(NOW - 1e8) }, { given: { hasPieces: true } }],
    take(300),
  ],
  ['another tag with the same date', [{ etag: '"b"' }], { kind: 'other-tag' }],
  ['another tag and no date', [{ etag: '"b"', lastModified: undefined }], { kind: 'other-tag' }],
  ['the tag weakened for gzip', [{ etag: 'W/"a-gzip"', lastModified: undefined }], take(300)],
  [
    'a young date that has moved',
    [{ ...hidden, lastModified: dateAt(NOW) }, clockDated],
    take(300, { learned: { doubts: ['moving-date'] }, learnedOfSource: { vouches: false } }),
  ],
  [
    'a young date that has stayed',
    [{ ...hidden, lastModified: dateAt(NOW - 5000) }, clockDated],
    take(300, { learnedOfSource: { vouches: false } }),
  ],
  ['an old date that has stayed', [hidden], take(300, { learnedOfSource: { vouches: true } })],
  ...(
    [
      ['a.json', 'application/json', '{"error":null,"rows":[1]}', {}, 'take'],
      ['a.json', 'application/json', '{"error":"No such file"}', { lastModified: undefined }, 'wait'],
      ['items', 'application/json', '{"rows":[1]}', { lastModified: undefined }, 'take'],
      ['a.ipynb', 'text/plain', '{"cells":[]}', { lastModified: undefined }, 'take'],
      ['a.csv', 'application/json', '{"message":"Slow down"}', { lastModified: undefined }, 'wait'],
      ['a.csv', 'text/html', 'id,name\n1,a', { lastModified: undefined }, 'take'],
      ['a.fastq', 'text/plain', 'Access denied.', { lastModified: undefined }, 'wait'],
      ['a.gguf', 'text/plain', 'version https://git-lfs.github.com/spec/v1', {}, 'wait'],
      ['a.bin', 'application/octet-stream', 'hello', {}, 'take'],
      ['a.svg', 'image/svg+xml', '<?xml version="1.0"?><!-- x --><svg/>', {}, 'take'],
      ['get', 'text/html', '<html>', { disposition: 'attachment' }, 'take'],
      ['get', 'text/html', '<html>', { disposition: 'attachment; filename=a.iso' }, 'wait'],
      ['a.mp4', 'video/mp4', '#EXTM3U\n#EXT-X-VERSION:3', {}, 'ask'],
      ['a.m3u', 'audio/mpegurl', '#EXTM3U\nsong.mp3', {}, 'take'],
    ] as const
  ).map(([name, type, body, more, kind]) => [
    `${body} for ${name} ${JSON.stringify(more)}`,
    [
      { ...hidden, status: 200, type, length: body.length, opening: new TextEncoder().encode(body), ...more },
      { ...first, name, key: `http://h/${name}` },
      fromStart,
    ],
    { kind },
  ]),
  ['a login page', [{ ...hidden, status: 200, type: 'text/html', opening: PAGE }], wait('page-instead')],
  ['a login page first', [{ ...hidden, status: 200, opening: PAGE }, first, fromStart], wait('page-instead')],
  [
    'a page that was asked for',
    [{ ...hidden, status: 200, opening: PAGE }, { ...first, name: 'a.html' }, fromStart],
    take(0),
  ],
  ['a range of a gzip stream', [{ encoded: true }], { kind: 'narrow', ceiling: 'whole' }],
  ['a .gz that was unpacked', [hidden, { ...first, name: 'a.tar.gz' }, fromStart], ask('unpacked')],
  [
    '416 for an empty file',
    [{ status: 416, range: undefined, total: 0 }, { ...first, name: 'a.txt' }, fromStart],
    take(0, { learned: { total: 0 } }),
  ],
  [
    '416 for an empty ZIP',
    [{ status: 416, range: undefined, total: 0 }, first, fromStart],
    wait('other-kind'),
  ],
  ['416 for a shorter file', [{ status: 416, range: undefined, total: 200 }], ask('changed', 'length')],
  ['416 without a reason', [{ ...hidden, status: 416 }], wait('odd-reply')],
  ['429 with seconds', [{ status: 429, retryAfter: '7' }], wait('rate-limited', { ms: 7000 })],
  [
    '429 with a date on a slow clock',
    [{ status: 429, retryAfter: dateAt(9000), date: dateAt(1000) }],
    wait('rate-limited', { ms: 8000 }),
  ],
  ['502', [{ status: 502 }], wait('server-error')],
  ['401', [{ status: 401 }], ask('login-needed')],
  ['403', [{ status: 403 }], ask('forbidden')],
  [
    '403 on a signed link',
    [{ status: 403 }, { sources: [{ url: 'http://h/f?X-Amz-Signature=1' }] }],
    ask('link-expired'),
  ],
  ['404', [{ status: 404 }], ask('not-found')],
  ['410', [{ status: 410 }], ask('gone')],
  ['204', [{ status: 204 }], ask('refused')],
];

test.each(CASES)('%s', (_name, situation, verdict) => {
  expect(verdictOn(...situation)).toMatchObject(verdict);
});
