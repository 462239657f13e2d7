import { readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings';
import { LECTURES, makeCourse } from '../../servers/course';
import { seededBytes, sha256 } from '../../servers/files';
import { startFtp } from '../../servers/ftp';
import { hashesOf, startHub } from '../../servers/hugging-face';
import { bytesSent } from '../../servers/nginx';
import { sendBytes, startScripted } from '../../servers/scripted';
import { framesOf, makeStream } from '../../servers/streams';
import { own, served, target } from './rig';

test('a repository is kept current, and only an option deletes what it has dropped', async () => {
  const kept = { 'README.md': 'one', 'a.txt': 'a', 'b.txt': 'b', 'weights/model.bin': seededBytes(200_000) };
  const hub = own(
    await startHub({ ...kept, 'old/gone.txt': 'gone', 'edited.txt': 'e', 'left.onnx': 'left' }),
  );
  const { get, hashes, at, notes } = target();
  const settings = { endpoints: { ...DEFAULT_SETTINGS.endpoints, huggingFace: hub.origin } };
  const again = (more = {}) =>
    get(`${hub.origin}/acme/tiny`, {
      settings,
      allowHosts: [hub.cdn.host],
      out: '.',
      exclude: ['*.onnx'],
      ...more,
    });
  expect((await again()).map(({ proof }) => proof)).toEqual(Array(6).fill('verified'));
  hub.takeFetched();

  const now = { ...kept, 'README.md': 'two' };
  hub.commit(now);
  writeFileSync(at('edited.txt'), 'mine');
  await again();
  expect(hub.takeFetched()).toEqual(['README.md']);
  expect(hashes()).toEqual(hashesOf({ ...now, 'old/gone.txt': 'gone', 'edited.txt': 'mine' }));
  expect(notes.at(-1)).toMatch(/no longer lists 2 files/);
  await again({ delete: true });
  expect(hashes()).toEqual(hashesOf({ ...now, 'edited.txt': 'mine' }));
});

test("a server's folder, a page's links and an FTP folder give the files that the patterns pick", async () => {
  const { files, server } = await served({ server: 'autoindex on;' });
  for (const name of ['set/a.csv', 'set/deep/b.csv', 'set/c.txt']) await files.write(name, name);
  await files.write('page.html', '<!doctype html><a href="set/a.csv">a</a> <a href="set/c.txt">c</a>');
  const ftp = own(await startFtp(files.root));
  const both = { 'set/a.csv': sha256('set/a.csv'), 'set/deep/b.csv': sha256('set/deep/b.csv') };
  for (const link of [server.url('set/'), server.url('set'), ftp.url('set/')]) {
    const { get, hashes } = target();
    await get(link, { include: ['*.csv'] });
    expect(hashes(), link).toEqual(both);
  }
  const { get, names } = target();
  await get(server.url('page.html'), { include: ['*.csv'] });
  expect(names()).toEqual(['a.csv']);
});

test('a link without a file’s name is listed or picked from at its first answer as a page', async () => {
  const server = own(
    await startScripted((request, response, { pathname }) => {
      if (pathname !== '/files') return sendBytes(request, response, seededBytes(100, pathname));
      response.setHeader('content-type', 'text/html');
      response.end(
        '<!doctype html><title>Set</title><a href="a.csv">a</a><a href="b.csv" download=".b.csv">b</a>',
      );
    }),
  );
  const [{ get, names, at }, link] = [target(), `${server.origin}/files`];
  expect(await get(link, { list: true })).toMatchObject([
    { state: 'listed', path: at('a.csv') },
    { state: 'listed' },
  ]);
  // The engine by itself asks seven times before it believes in a page.
  expect(server.requests.length).toBeLessThan(7);
  expect(names()).toEqual([]);
  await get(link, { include: ['*.csv'] });
  expect(names()).toEqual(['_b.csv', 'a.csv']);
  await get(link, {
    include: ['*.csv'],
    dir: at('sorted'),
    settings: { sorting: { usual: true, rules: [] } },
  });
  expect(names()).toContain('sorted/Set/a.csv');
  expect(await get(link, { include: ['a.csv'], out: 'mine.csv' })).toMatchObject([{ path: at('mine.csv') }]);
});

test('a look-up that gets no answer is given up on', async () => {
  const server = own(await startScripted(() => undefined));
  const results = await target().get(`${server.origin}/page.html`, { include: ['*'], giveUpAfter: 0.3 });
  expect(results).toMatchObject([{ failure: { kind: 'stalled' }, gaveUp: true }]);
});

test('a playlist becomes one video, from the segments that an earlier run kept, and again only once one changes', async () => {
  const [{ files, server }, { get, names, at }] = [await served(), target()];
  const playlist = await makeStream(files.root, 'talk');
  const frames = await framesOf(playlist);
  await server.restart({ server: 'location = /talk/index3.ts { return 503; }' });
  const link = server.url('talk/index.m3u8');
  expect(await get(link, { giveUpAfter: 1 })).toMatchObject([{ state: 'failed', gaveUp: true }]);

  await server.restart({ server: '' });
  const segment = join(files.root, 'talk/index1.ts');
  renameSync(segment, `${segment}.away`);
  expect(await get(link, { giveUpAfter: 10 })).toMatchObject([{ state: 'saved', path: at('talk.mp4') }]);
  expect(names()).toEqual(['talk.mp4']);
  expect(await framesOf(at('talk.mp4'))).toEqual(frames);

  renameSync(`${segment}.away`, segment);
  const sentOfSegments = async (state: RegExp) => {
    server.clearLog();
    expect(await get(link)).toMatchObject([{ state: expect.stringMatching(state), path: at('talk.mp4') }]);
    return bytesSent(server.requests()) - readFileSync(playlist).length;
  };
  expect(await sentOfSegments(/unchanged/)).toBeLessThan(20);
  utimesSync(segment, 1e9, 1e9);
  // An MP4 holds the second in which it was made, so the new one may or may not be the same.
  expect(await sentOfSegments(/saved|unchanged/)).toBeGreaterThan(readFileSync(segment).length);
});

test('a video with a gap is saved only when accepted, with a note of what it lacks', async () => {
  const [{ files, server }, { get, names, notes }] = [await served(), target()];
  await makeStream(files.root, 'talk');
  rmSync(join(files.root, 'talk/index1.ts'));
  const link = server.url('talk/index.m3u8');
  expect(await get(link)).toMatchObject([{ state: 'failed' }]);
  expect(await get(link, { accept: true })).toMatchObject([{ state: 'saved', proof: 'unproven' }]);
  expect(names()).toEqual(['talk.mp4']);
  expect(notes).toContain('talk.mp4: Segment 2 is left out.');
});

test('a course comes numbered, in one quality, and names the page that shows no address', async () => {
  const [{ files, server }, { get, names, at }] = [await served(), target()];
  const { small, large } = await makeCourse(files);
  const frames = await framesOf(small);
  const results = await get(server.url('course/'), { videos: true, quality: 40 });
  expect(names()).toEqual(LECTURES.map((name) => `Algorithms/${name}`));
  for (const name of names()) expect(await framesOf(at(name)), name).toEqual(frames);
  expect(results.flatMap(({ cause }) => cause ?? [])).toEqual([expect.stringContaining('“03 Graphs”')]);

  const again = (quality: number) => get(server.url('course/'), { videos: true, quality, include: ['01*'] });
  expect(await again(40)).toMatchObject([{ state: 'unchanged' }]);
  expect(await again(64)).toMatchObject([{ state: 'saved' }]);
  expect(await framesOf(at(`Algorithms/${LECTURES[0]}`))).toEqual(await framesOf(large));
  expect(await get(server.url('course/a.html'), { include: ['*.mp4'] })).toMatchObject([
    { state: 'saved', path: expect.stringMatching(/Introduction[^/]*\.mp4$/) },
  ]);
});

test('a subfolder whose index fails costs no other file, and loses none of its own', async () => {
  const [{ files, server }, { get, hashes }] = [await served({ server: 'autoindex on;' }), target()];
  for (const name of ['set/a.csv', 'set/bad/b.csv', 'set/good/c.csv']) await files.write(name, 'old');
  await get(server.url('set/'));
  await files.write('set/good/c.csv', 'newer');
  await server.restart({ server: 'autoindex on; location /set/bad/ { return 503; }' });
  const results = await get(server.url('set/'), { delete: true, giveUpAfter: 2 });
  expect(results.filter(({ state }) => state === 'failed')).toMatchObject([
    { cause: expect.stringContaining('bad/ was left out') },
  ]);
  expect(hashes()).toEqual({
    'set/a.csv': sha256('old'),
    'set/bad/b.csv': sha256('old'),
    'set/good/c.csv': sha256('newer'),
  });
});

test('a subfolder whose index fails once is asked for again', async () => {
  let failures = 1;
  const server = own(
    await startScripted((request, response, { pathname }) => {
      if (request.method !== 'GET') return void response.writeHead(405).end();
      if (!pathname.endsWith('/')) return sendBytes(request, response, seededBytes(100));
      if (pathname !== '/set/' && failures-- > 0) return void response.writeHead(502).end();
      const name = pathname === '/set/' ? 'deep/' : 'a.bin';
      response.setHeader('content-type', 'text/html');
      response.end(
        `<html><title>Index of ${pathname}</title><a href="b.bin">b.bin</a><a href="${name}">${name}</a></html>`,
      );
    }),
  );
  const { get, names } = target();
  await get(`${server.origin}/set/`);
  expect(names()).toEqual(['set/b.bin', 'set/deep/a.bin', 'set/deep/b.bin']);
});
