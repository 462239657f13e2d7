import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { FileRequest } from '../../src/engine/ports';
import { replyOf } from '../../src/engine/reply';
import { parseLinkList } from '../../src/formats/lists/link-list';
import { filesAmong } from '../../src/formats/web/linked-files';
import { readMultistatus } from '../../src/formats/web/multistatus';
import { readWebPage } from '../../src/formats/web/web-page';
import { walkTree } from '../../src/handlers/folders/tree';
import { followPages, onOwnHost } from '../../src/handlers/pages/follow';
import { archiveOrg } from '../../src/handlers/sites/archive-org';
import { gitHubFile } from '../../src/handlers/sites/github';
import { createHuggingFace } from '../../src/handlers/sites/hugging-face';
import { createS3 } from '../../src/handlers/sites/s3';
import { web } from '../../src/handlers/sites/web';
import { ProblemError } from '../../src/model/problem';
import { clock } from '../../src/hosts/browser/clock';
import { DEFAULT_SETTINGS } from '../../src/model/settings';
import { redirected } from '../../src/net/redirect';
import { inheriting } from '../../src/app/adding/inherit';

const PAGE = 'https://a.test/dir/page';
const read = (html: string, refresh?: string) =>
  readWebPage(new TextEncoder().encode(html), PAGE, { refresh });
const html = (body: BodyInit, status = 200, headers = {}) =>
  new Response(body, { status, headers: { 'content-type': 'text/html', ...headers } });
const forward = (link: string) => `<meta http-equiv="refresh" content="0; url=${link}">`;
const signal = new AbortController().signal;

function answering(answer: (request: FileRequest) => Response) {
  const asked: FileRequest[] = [];
  const send = async (request: FileRequest) => (asked.push(request), replyOf(answer(request), request.url));
  return { asked, send, clock, settings: DEFAULT_SETTINGS };
}

test.each([
  [
    'https://drive.google.com/file/d/ID/view?resourcekey=0-k',
    'https://drive.google.com/uc?export=download&id=ID&resourcekey=0-k',
  ],
  ['https://drive.google.com/open?id=ID', 'https://drive.google.com/uc?export=download&id=ID'],
  [
    'https://docs.google.com/spreadsheets/u/1/d/ID/edit',
    'https://docs.google.com/spreadsheets/d/ID/export?format=xlsx',
  ],
  [
    'https://www.dropbox.com/scl/fi/x/a.zip?rlkey=k&dl=0',
    'https://www.dropbox.com/scl/fi/x/a.zip?rlkey=k&dl=1',
  ],
  ['https://www.dropbox.com/s/x/a.zip', 'https://www.dropbox.com/s/x/a.zip?dl=1'],
  [
    'https://sourceforge.net/projects/p/files/v%201/a.zip/download',
    'https://downloads.sourceforge.net/project/p/v%201/a.zip',
  ],
  ['https://sourceforge.net/projects/p/files/latest/download', undefined],
  ['https://github.com/o/blob/blob/v1/blob/a.zip?plain=1', 'https://github.com/o/blob/raw/v1/blob/a.zip'],
  ['https://gitlab.com/g/s/p/-/blob/main/a.zip', 'https://gitlab.com/g/s/p/-/raw/main/a.zip'],
  ['https://github.com.example/o/r/blob/main/a.zip', undefined],
])('%s is fetched from %s', (link, expected) => expect(onOwnHost(link)).toBe(expected));

test.each([
  ['<META HTTP-EQUIV=Refresh CONTENT="3;URL=\'ü.zip?a=1&amp;b\'">', 'https://a.test/dir/%C3%BC.zip?a=1&b'],
  ['\ufeff<base href="/x/">\r\n<meta content="0, a.zip" http-equiv="refresh">', 'https://a.test/x/a.zip'],
  ['<meta http-equiv=refresh content=30>', undefined],
  ['<meta http-equiv=refresh content="1800; url=/logout">', undefined],
  [`<!-- ${forward('a.zip')} -->`, undefined],
  [forward('data:,x'), undefined],
])('%s forwards to %s', (markup, expected) => expect(read(markup).forwardsTo).toBe(expected));

test('a page’s files come by type, and its other links and its parts are left out', () => {
  const page =
    read(`<script src=app.js></script><img src=logo.png><a href=/docs/v1.2>Docs</a><a href=mailto:a@b.co>Mail</a>
    <a href="get.php?id=3">Slides.pdf</a><a href="get.php?id=4">Download now</a><a href=a.7z.001>Part</a>
    <a href="https://b.test/files/tool.zip/download">Tool</a><a href="index.php?page=2">Next</a>
    <script>play({"src":"https:\\/\\/c.test\\/talk.m3u8?t=1"})</script><video><source src=talk.mp4></video>`);
  const { files } = filesAmong(page, page.links());
  expect(files.map(({ path, unlikely }) => (unlikely ? `(${path})` : path))).toEqual([
    'tool.zip',
    'talk.mp4',
    'talk 2.mp4',
    'Slides.pdf',
    'Download now',
    'a.7z.001',
    '(logo.png)',
  ]);
});

test('no markup makes the readers throw', () => {
  const parts = [
    '<a href="',
    '<form action=',
    '<input type=hidden name=',
    '<base href=',
    '<meta http-equiv=refresh content="0;',
    '<response><href>',
    '</href>',
    '"',
    '>',
    '//[',
    '%',
    'a.zip',
    '.m3u8',
    ' ',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...parts), { maxLength: 20 }), (markup) => {
      const page = read(markup.join(''));
      filesAmong(page, page.links());
      readMultistatus(markup.join(''));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a forward takes the link’s headers to its own origin only, and a circle ends', async () => {
  const next = { [PAGE]: '/second', 'https://a.test/second': 'https://b.test/', 'https://b.test/': PAGE };
  const { asked, send } = answering(({ url }) => html(forward(next[url as typeof PAGE])));
  await followPages({ url: PAGE, headers: { cookie: 'a=1' }, signal }, { send, clock }, 1000);
  expect(asked.map(({ headers }) => headers?.cookie)).toEqual(['a=1', 'a=1', undefined]);
  expect(asked.map(({ referrer }) => referrer)).toEqual([undefined, PAGE, 'https://a.test/']);
});

test.each([
  { countdown: 5, readyAfterMs: 0, status: 200, tookMs: 0 },
  { countdown: 5, readyAfterMs: 5000, status: 200, tookMs: 5000 },
  { countdown: 5, readyAfterMs: Infinity, status: 403, tookMs: 5000 },
  { countdown: 30, readyAfterMs: Infinity, status: 403, tookMs: 0 },
])('a short countdown is waited out only where the host insists: %j', async (each) => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const { send } = answering(({ url }) =>
    url === PAGE
      ? html('<p>Wait', 200, { refresh: `${each.countdown}; url=a.zip` })
      : new Response('file', { status: Date.now() < each.readyAfterMs ? 403 : 200 }),
  );
  const trail = followPages({ url: PAGE, signal }, { send, clock }, 1000);
  await vi.runAllTimersAsync();
  expect([(await trail).reply.status, Date.now()]).toEqual([each.status, each.tookMs]);
});

test('files that are picked from a page take what was given with its link', () => {
  const [a, b] = [{ url: 'https://a.test/a.iso' }, { url: 'https://a.test/b.iso' }];
  const place = { name: 'mine.iso', path: 'discs/mine.iso' };
  const checksum = { algorithm: 'md5', hex: '0'.repeat(32), from: 'user' } as const;
  expect(inheriting({ ...place, checksum }, [a])).toEqual([{ ...a, ...place, checksum }]);
  expect(inheriting(place, [a, b])).toEqual([a, b].map((file) => ({ ...file, folder: 'discs' })));
  expect(inheriting({}, [a, b])).toEqual([a, b]);
  expect(() => inheriting({ checksum }, [a, b])).toThrow(ProblemError);
});

test.each([
  ['after many blank lines', '\r\n  '.repeat(2000) + forward('a.zip')],
  ['in UTF-16', Buffer.from(`\ufeff${forward('a.zip')}`, 'utf16le')],
])('a page that forwards %s is followed', async (_, body) => {
  const { send } = answering(({ url }) => (url === PAGE ? html(body) : new Response('file')));
  expect((await followPages({ url: PAGE, signal }, { send, clock }, 10_000)).reply.url).toBe(
    'https://a.test/dir/a.zip',
  );
});

test('a login in the address that a redirect or a page gives goes there, as a header', async () => {
  const link = 'ftp://guest:p%40ss@b.test/a.zip';
  const expected = { url: 'ftp://b.test/a.zip', headers: { authorization: `Basic ${btoa('guest:p@ss')}` } };
  const request = { url: PAGE, headers: { cookie: 'a=1' }, signal };
  for (const status of [300, 302]) {
    const { url, headers } = redirected(request, replyOf(html('', status, { location: link }), PAGE))!;
    expect({ url, headers }).toEqual(expected);
  }
  const { asked, send } = answering(({ url }) => (url === PAGE ? html(forward(link)) : new Response('file')));
  await followPages(request, { send, clock }, 1000);
  expect(asked.map(({ url, headers }) => ({ url, headers })).at(-1)).toEqual(expected);
  const page = read(`<a href="${link}">Get it</a>`);
  expect(filesAmong(page, page.links()).files).toMatchObject([expected]);
});

test.each([416, 206])('a page that answers the file’s range with %i is still followed', async (status) => {
  const { send } = answering(({ url, range }) => {
    if (url !== PAGE) return new Response('file', { status: 206 });
    return range ? html('', status, { 'content-range': 'bytes */60' }) : html(forward('a.zip'));
  });
  const { reply } = await followPages(
    { url: PAGE, range: { start: 70, end: 74 }, signal },
    { send, clock },
    1000,
  );
  expect([reply.status, reply.url]).toEqual([206, 'https://a.test/dir/a.zip']);
});

test('a reply that was looked into is given back whole, with the cut that ended it', async () => {
  const chunks = ['<html>', 'more'];
  const body = new ReadableStream(
    {
      pull: (stream) =>
        chunks[0] ? stream.enqueue(Buffer.from(chunks.shift()!)) : stream.error(new Error('cut')),
    },
    { highWaterMark: 0 },
  );
  const { send } = answering(() => new Response(body, { headers: { 'content-type': 'text/html' } }));
  const { reply, page } = await followPages({ url: PAGE, signal }, { send, clock }, 1000);
  expect([page, `${await reply.read()}`, `${await reply.read()}`]).toEqual([undefined, '<html>', 'more']);
  await expect(reply.read()).rejects.toThrow('cut');
});

test('a tree without end is cut short, and says where', async () => {
  const entries = ['a', 'b'].map((name) => ({ name, url: name, isFolder: true }));
  let opened = 0;
  const { leftOut } = await walkTree(entries, async () => (opened++, entries));
  expect(opened).toBe(1000);
  expect(leftOut[0]?.reason).toContain('too many folders');
});

test('Hugging Face: a bucket is listed by prefix, and a kernel like any repository', async () => {
  const tree = ['logs/a.txt', 'logs-old/b.txt'].map((path) => ({ type: 'file', path, size: 1 }));
  const hub = answering(({ url }) => Response.json(url.includes('/tree') ? tree : { sha: 'abc' }));
  const expand = (link: string) => createHuggingFace().expand!(new URL(link), hub);
  const file = { url: 'https://huggingface.co/buckets/acme/b/resolve/logs%2Fa.txt' };
  expect(await expand('hf://buckets/acme/b/logs')).toMatchObject({ files: [file] });
  expect(await expand('https://huggingface.co/buckets/acme/b/tree/logs/a.txt')).toMatchObject({ file });
  expect(await expand('https://huggingface.co/kernels/acme/k')).toMatchObject({
    files: [{ url: 'https://huggingface.co/kernels/acme/k/resolve/abc/logs/a.txt' }, {}],
  });
  expect(hub.asked.map(({ url }) => new URL(url).pathname)).toEqual([
    '/api/buckets/acme/b/tree/logs',
    '/api/buckets/acme/b/tree/logs%2Fa.txt',
    '/api/kernels/acme/k/revision/main',
    '/api/kernels/acme/k/tree/abc',
  ]);
});

const REVOKED = 'Invalid credentials in Authorization header';
test.each([
  [
    'token-refused',
    createHuggingFace(),
    'hf://acme/tiny',
    () => html('', 401, { 'x-error-message': REVOKED }),
  ],
  [
    'token-refused',
    createHuggingFace(),
    'hf://acme/tiny',
    () => Response.json({ error: REVOKED }, { status: 401 }),
  ],
  ['withdrawn', archiveOrg, 'https://archive.org/details/a', () => Response.json({ is_dark: true })],
  [
    'host-says',
    archiveOrg,
    'https://archive.org/details/a',
    () => Response.json({ error: 'Item is offline' }),
  ],
])('a refusal is named as %s', async (kind, handler, link, answer) => {
  await expect(handler.expand!(new URL(link), answering(answer))).rejects.toMatchObject({
    problem: { kind },
  });
});

test('an archived S3 object does not ask for keys', async () => {
  const s3 = answering(() => html('<Error><Code>InvalidObjectState</Code></Error>', 403));
  await expect(createS3().request!({ url: 's3://b/a', signal }, s3)).rejects.toMatchObject({
    problem: { kind: 'archived' },
  });
});

test('an archive.org torrent is not held to its listed hash', async () => {
  const files = ['a_archive.torrent', 'a.mp3'].map((name) => ({ name, size: '1', md5: 'a'.repeat(32) }));
  const item = await archiveOrg.expand!(
    new URL('https://archive.org/details/a'),
    answering(() => Response.json({ files })),
  );
  expect('files' in item && item.files.map(({ checksum }) => checksum?.algorithm)).toEqual([
    undefined,
    'md5',
  ]);
});

test.each([
  ['text', 'https://raw.githubusercontent.com/o/r/main/a.bin'],
  [
    'version https://git-lfs.github.com/spec/v1\n',
    'https://media.githubusercontent.com/media/o/r/main/a.bin',
  ],
])('without a relay, a GitHub file that starts %j comes from %s', async (opening, expected) => {
  const site = answering(({ url }) => {
    if (url.startsWith('https://github.com/'))
      throw new ProblemError({ kind: 'unreadable', host: 'github.com' });
    return new Response(opening);
  });
  const url = 'https://github.com/o/r/blob/main/a.bin';
  expect((await gitHubFile.request!({ url, followsPages: true, signal }, site)).url).toBe(expected);
});

test.each([
  [false, 'https://git.test/g/p/-/raw/main/a.html'],
  [undefined, 'https://git.test/g/p/-/blob/main/a.html'],
])(
  'with followsPages %s, a page that forwards is asked for at %s and left as it is',
  async (followsPages, expected) => {
    const site = answering(() => html(forward('/a.zip')));
    await web.request!({ url: 'https://git.test/g/p/-/blob/main/a.html', followsPages, signal }, site);
    expect(site.asked.map(({ url }) => url)).toEqual([expected]);
  },
);

test.each([200, 401, 403])('a page with a password field is a login under the status %i', async (status) => {
  const site = answering(() => html('<form><input type="password"></form>', status));
  await expect(web.request!({ url: PAGE, followsPages: true, signal }, site)).rejects.toMatchObject({
    problem: { kind: 'page-instead', page: 'login' },
  });
});

test.each([
  ['a login box beside the countdown', () => html(`${forward('a.zip')}<input type="password">`)],
  ['a line of plain text', () => new Response('One moment', { headers: { refresh: '2;url=a.zip' } })],
])('a forward is followed from %s', async (_, answer) => {
  const site = answering(({ url }) => (url === PAGE ? answer() : new Response('file')));
  const reply = await web.request!({ url: PAGE, followsPages: true, signal }, site);
  expect(reply.url).toBe('https://a.test/dir/a.zip');
});

test.each([
  ['hf download acme/tiny', ['hf://acme/tiny']],
  ['$ hf download gpt2 config.json "a b.bin"', ['hf://gpt2@main/config.json', 'hf://gpt2@main/a%20b.bin']],
  [
    '\ufeffhuggingface-cli download --repo-type dataset \\\r\n  acme/words --revision=refs/pr/1 --local-dir ./w\r\n',
    ['hf://datasets/acme/words@refs%2Fpr%2F1'],
  ],
  ['!hf download hf://datasets/acme/words/data/ --token hf_secret', ['hf://datasets/acme/words/data']],
  ['hf download --quiet', []],
])('%j is read as %j', (text, expected) => {
  const { files, notes } = parseLinkList(text);
  expect(files.map(({ url }) => url)).toEqual(expected);
  expect(notes.join()).not.toContain('hf_secret');
});

test('the patterns of hf download say what is ticked', async () => {
  const tree = ['a.json', 'deep/b.json', 'onnx/c/d.json', 'e.bin', 'f.txt'].map((path) => ({
    type: 'file',
    path,
  }));
  const hub = answering(({ url }) => Response.json(url.includes('/tree') ? tree : { sha: 'abc' }));
  const { files } = parseLinkList('hf download acme/tiny --include "*.json" "*.txt" --exclude onnx/');
  const found = await createHuggingFace().expand!(new URL(files[0]!.url), hub);
  const ticked = 'files' in found && found.files.filter(({ unlikely }) => !unlikely).map(({ path }) => path);
  expect(ticked).toEqual(['a.json', 'deep/b.json', 'f.txt']);
});

test.each([
  [200, 'https://git.test/o/r/raw/main/a.html'],
  [404, 'https://git.test/o/r/blob/main/a.html'],
])('where a shared page’s raw address answers %i, it comes from %s', async (status, expected) => {
  const site = answering(({ url }) => html('', url.includes('/raw/') ? status : 200));
  const url = 'https://git.test/o/r/blob/main/a.html';
  expect((await web.request!({ url, followsPages: false, signal }, site)).url).toBe(expected);
});
