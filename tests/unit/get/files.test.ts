import {
  appendFileSync,
  cpSync,
  existsSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { expect, test, vi } from 'vitest';
import type { DownloadOptions } from '../../../src/hosts/node/download/types';
import { KiB, MiB, seededBytes, sha256 } from '../../servers/files';
import { bytesSent } from '../../servers/nginx';
import { startProxy } from '../../servers/proxy';
import { redirect, sendBytes, startScripted } from '../../servers/scripted';
import { own, served, target } from './rig';

/** Zeroes some bytes and keeps the size and date, as a power cut does. */
function spoil(path: string, start: number, end: number) {
  const { mtime } = statSync(path);
  writeFileSync(path, readFileSync(path).fill(0, start, end));
  utimesSync(path, mtime, mtime);
}

/** Sends the first `upTo.bytes` of a file, and then nothing. */
async function stalling(content: Buffer, upTo: { bytes: number }) {
  return own(
    await startScripted((request, response) => {
      const start = Number(/\d+/.exec(request.headers.range ?? '0')![0]);
      if (upTo.bytes >= content.length) return sendBytes(request, response, content);
      if (start > 0) return;
      const range = `bytes 0-${content.length - 1}/${content.length}`;
      response.writeHead(206, { 'content-range': range, 'content-length': content.length, etag: '"one"' });
      return response.write(content.subarray(0, upTo.bytes));
    }),
  );
}

test('files arrive with their proof and date, and a second run fetches only what changed', async () => {
  const [{ files, server }, { get, hashes, at }] = [await served(), target()];
  const all = [
    await files.random('large.bin', 9 * MiB),
    await files.random('small.bin', 20 * KiB),
    await files.write('empty.txt', ''),
  ];
  const links = [...all.map((file) => server.url(file)), server.url('missing.bin'), 'no link'];
  const states = async () =>
    Object.fromEntries((await get(links)).map(({ link, state }) => [link.replace(/.*\//, ''), state]));
  expect(await states()).toEqual({
    'large.bin': 'saved',
    'small.bin': 'saved',
    'empty.txt': 'saved',
    'missing.bin': 'failed',
    'no link': 'failed',
  });
  expect(hashes()).toEqual(Object.fromEntries(all.map(({ name, sha256 }) => [name, sha256])));
  for (const { name, path } of all) expect(statSync(at(name)).mtime).toEqual(statSync(path).mtime);

  const newer = await files.random('small.bin', 20 * KiB, 2);
  server.clearLog();
  expect(await states()).toMatchObject({
    'large.bin': 'unchanged',
    'small.bin': 'saved',
    'empty.txt': 'unchanged',
  });
  expect(hashes()['small.bin']).toBe(newer.sha256);
  expect(bytesSent(server.requests('large.bin'))).toBeLessThan(KiB);
});

test('with checksums a second run asks for nothing, and believes no file that a power cut has spoilt', async () => {
  const [{ files, server }, { get, hashes, at }] = [await served(), target()];
  const all = await Promise.all(
    [2 * MiB, 9000, 9001, 9002].map((size, index) => files.random(`${index}.bin`, size)),
  );
  const sums = { name: 'SHA256SUMS', text: all.map(({ name, sha256 }) => `${sha256}  ${name}\n`).join('') };
  const links = [`${server.origin}/[0-3].bin`, sums];
  expect((await get(links)).map(({ proof }) => proof)).toEqual(Array(4).fill('verified'));
  const right = hashes();
  server.clearLog();
  expect((await get(links)).map(({ state }) => state)).toEqual(Array(4).fill('unchanged'));
  expect(server.requests()).toEqual([]);

  spoil(at('0.bin'), 4096, 8192);
  spoil(at('1.bin'), 4096, 8192);
  truncateSync(at('2.bin'));
  appendFileSync(at('.keepbytes'), '[1,{"path":"3.b\0\0');
  expect((await get(links)).map(({ state }) => state).sort()).toEqual([
    'saved',
    'saved',
    'saved',
    'unchanged',
  ]);
  expect(hashes()).toEqual(right);
});

test('an interrupted run goes on from the bytes that pass their checks, under a name that the server gave', async () => {
  const [content, upTo, { get, interrupt, names, hashes, at }] = [
    seededBytes(13 * MiB),
    { bytes: 12 * MiB },
    target(),
  ];
  const server = await stalling(content, upTo);
  const front = own(await startScripted((_, response) => redirect(response, `${server.origin}/disk.img`)));
  const link = `${front.origin}/download?token=hidden0123456789abcdef`;
  await interrupt(link, 12 * MiB, { headers: ['X-Key: hidden'] });
  expect(names()).toEqual(['disk.img.part', 'disk.img.part.keepbytes']);
  expect(readFileSync(at('disk.img.part.keepbytes'), 'utf8')).toMatch(
    /^KeepBytes control 1 \d+\n(?!.*hidden)/,
  );

  spoil(at('disk.img.part'), 9 * MiB, 9 * MiB + 4096);
  upTo.bytes = Infinity;
  server.requests.length = 0;
  expect(await get(link)).toMatchObject([{ state: 'saved', proof: 'consistent', sha256: sha256(content) }]);
  expect(hashes()).toEqual({ 'disk.img': sha256(content) });
  const starts = server.requests.map(({ headers }) => Number(/\d+/.exec(headers.range ?? '0')![0]));
  expect(Math.min(...starts)).toBeGreaterThan(7 * MiB);
});

test('whatever a power cut does to the partial file or its control file, the next run ends with the right file alone', async () => {
  const [content, upTo] = [seededBytes(3 * MiB), { bytes: 0 }];
  const link = `${(await stalling(content, upTo)).origin}/a.bin`;
  const [part, control] = ['a.bin.part', 'a.bin.part.keepbytes'];
  const cut = target();
  upTo.bytes = 2 * MiB;
  await cut.interrupt(link, 2 * MiB);
  upTo.bytes = Infinity;
  const harms: Record<string, (path: string) => void> = {
    emptied: (path) => truncateSync(path),
    halved: (path) => truncateSync(path, statSync(path).size >> 1),
    zeroed: (path) => spoil(path, 0, statSync(path).size),
  };
  for (const name of [part, control])
    for (const [how, harm] of Object.entries(harms)) {
      const { get, hashes, at, dir } = target();
      cpSync(cut.dir, dir, { recursive: true });
      harm(at(name));
      await get(link);
      expect(hashes(), `${name} ${how}`).toEqual({ 'a.bin': sha256(content) });
    }
});

test('a file in the way is reported before the download, and a server names no hidden file', async () => {
  const { get, at, names } = target();
  const server = await stalling(seededBytes(5 * MiB), { bytes: 100 * KiB });
  writeFileSync(at('a.bin'), 'mine');
  expect(await get(`${server.origin}/a.bin`)).toMatchObject([{ failure: { kind: 'in-the-way' } }]);
  const naming = own(
    await startScripted((request, response) => {
      response.setHeader('content-disposition', 'attachment; filename=".profile"');
      sendBytes(request, response, seededBytes(100));
    }),
  );
  await get([`${naming.origin}/tool.bin`, `${naming.origin}/.profile`]);
  expect(names().filter((name) => name.includes('profile'))).toEqual(['.profile', '_profile']);
});

test('folder rules go by the name that the server gives, also after an interruption', async () => {
  const [content, upTo, { get, interrupt, hashes }] = [seededBytes(3 * MiB), { bytes: 2 * MiB }, target()];
  const server = await stalling(content, upTo);
  const front = own(await startScripted((_, response) => redirect(response, `${server.origin}/disk.img`)));
  const link = `${front.origin}/download`;
  const options: DownloadOptions = {
    settings: { sorting: { usual: false, rules: [{ by: 'name', match: '*.img', folder: 'Images/{site}' }] } },
  };
  await interrupt(link, 2 * MiB, options);
  upTo.bytes = Infinity;
  expect(await get(link, options)).toMatchObject([{ state: 'saved' }]);
  expect(await get(link, options)).toMatchObject([{ state: 'unchanged' }]);
  expect(hashes()).toEqual({ 'Images/127.0.0.1/disk.img': sha256(content) });
});

test('it gives up without progress and keeps the bytes, and a changed file needs the word to start over', async () => {
  const [content, upTo, { get, hashes }] = [seededBytes(300 * KiB), { bytes: 200 * KiB }, target()];
  const server = await stalling(content, upTo);
  const link = `${server.origin}/a.bin`;
  const failing = get(link, { giveUpAfter: 0.4 });
  await vi.waitUntil(() => server.requests.length, { timeout: 20_000 });
  expect(await failing).toMatchObject([{ state: 'failed', gaveUp: true, kept: 200 * KiB }]);

  const newer = seededBytes(310 * KiB, 2);
  server.close();
  own(await startScripted((request, response) => sendBytes(request, response, newer), { port: server.port }));
  expect(await get(link)).toMatchObject([{ failure: { kind: 'changed' }, kept: 200 * KiB }]);
  await get(link, { startOver: true });
  expect(hashes()).toEqual({ 'a.bin': sha256(newer) });
});

test('a wrong checksum gives no file, and the right one then needs no second download', async () => {
  const [{ files, server }, { get, names, hashes }] = [await served(), target()];
  const file = await files.random('a.bin', 100 * KiB);
  expect(await get(server.url(file), { checksum: sha256('other') })).toMatchObject([
    { failure: { kind: 'checksum-mismatch' } },
  ]);
  expect(names()).toEqual(['a.bin.part', 'a.bin.part.keepbytes']);
  server.clearLog();
  expect(await get(server.url(file), { checksum: file.sha256 })).toMatchObject([{ proof: 'verified' }]);
  expect(hashes()).toEqual({ 'a.bin': file.sha256 });
  expect(bytesSent(server.requests())).toBeLessThan(KiB);
  await expect(get(server.url(file), { checksum: 'abc' })).rejects.toThrow(/not a checksum/);
});

test("another program's files stay, unless an option takes them in or replaces them", async () => {
  const [{ files, server }, { get, hashes, at }] = [await served(), target()];
  const [file, cut] = [await files.random('a.bin', 2 * MiB), await files.random('b.bin', 3 * MiB)];
  for (const name of ['a.bin', 'a.bin.part']) writeFileSync(at(name), 'mine');
  expect(await get(server.url(file))).toMatchObject([{ failure: { kind: 'in-the-way' } }]);
  expect(hashes()['a.bin']).toBe(sha256('mine'));
  await get(server.url(file), { overwrite: true });
  expect(hashes()).toEqual({ 'a.bin': file.sha256, 'a.bin.part': sha256('mine') });

  writeFileSync(at('a.bin'), 'edited');
  expect(await get(server.url(file))).toMatchObject([{ failure: { kind: 'in-the-way' } }]);
  writeFileSync(at('b.bin'), 'of another file');
  expect(await get(server.url(cut), { continue: true })).toMatchObject([{ failure: { kind: 'other-file' } }]);
  writeFileSync(at('b.bin'), readFileSync(cut.path).subarray(0, 2 * MiB));
  expect(await get(server.url(cut), { continue: true, checksum: cut.sha256 })).toMatchObject([
    { proof: 'verified' },
  ]);
  expect(hashes()).toMatchObject({ 'a.bin': sha256('edited'), 'b.bin': cut.sha256 });
});

test('proxy variables are followed, with their login and their exceptions', async () => {
  const [{ files, server }, proxy] = [await served(), own(await startProxy())];
  const link = server.url(await files.random('a.bin', KiB));
  const direct = await target().get(link, { env: { http_proxy: proxy.url, NO_PROXY: '127.0.0.1' } });
  expect([direct[0]?.state, proxy.requests()]).toEqual(['saved', []]);
  expect(await target().get(link, { env: { http_proxy: proxy.url } })).toMatchObject([{ state: 'saved' }]);
  await vi.waitUntil(() => proxy.requests().includes(`GET ${link}`), { timeout: 5000 });
});

test('two runs on one target both end with the right file', async () => {
  const [{ files, server }, { get, hashes, at }] = [await served({ rate: 4 * MiB }), target()];
  const file = await files.random('a.bin', 10 * MiB);
  const first = get(server.url(file), { connections: 1 });
  await vi.waitUntil(() => existsSync(at('a.bin.part')), { timeout: 20_000, interval: 10 });
  const results = await Promise.all([first, get(server.url(file))]);
  expect(results.flat().map(({ state }) => state)).toEqual(['saved', 'unchanged']);
  expect(hashes()).toEqual({ 'a.bin': file.sha256 });
  expect(bytesSent(server.requests())).toBeLessThan(1.5 * file.size);
});

test('no name leaves the folder or passes for its record, and namesakes keep their numbers', async () => {
  const [{ get, names, at }, outside] = [target(), target()];
  const server = own(
    await startScripted((request, response, { searchParams }) => {
      response.setHeader('content-disposition', `attachment; filename="${searchParams.get('name')}"`);
      sendBytes(request, response, seededBytes(1200 * KiB, request.url));
    }),
  );
  writeFileSync(outside.at('kept'), 'kept');
  symlinkSync(outside.dir, at('sub'));
  for (const name of ['linked.bin', 'linked.bin.part']) symlinkSync(outside.at('kept'), at(name));
  const links = ['../up.bin', 'linked.bin', 'x.part.keepbytes', 'same.bin&n=1', 'same.bin&n=2'].map(
    (name) => `${server.origin}/download?name=${name}`,
  );
  const first = await get(links);
  const below = await get(`${server.origin}/b`, { out: 'sub/b.bin', overwrite: true });
  expect([...first, ...below].map(({ state }) => state)).toEqual(Array(6).fill('saved'));
  expect(outside.hashes()).toEqual({ kept: sha256('kept') });
  const saved = names();
  expect(saved).toEqual([
    'linked (2).bin',
    'same (2).bin',
    'same.bin',
    'sub (2)/b.bin',
    'up.bin',
    'x.part_keepbytes',
  ]);
  expect((await get(links.toReversed())).map(({ state }) => state)).toEqual(Array(5).fill('unchanged'));
  expect(names()).toEqual(saved);
});

test('a redirect reaches no private host but the one that was given', async () => {
  const { get } = target();
  const other = own(
    await startScripted((request, response) => sendBytes(request, response, 'text'), { host: '127.0.0.2' }),
  );
  const given = own(await startScripted((_, response) => redirect(response, `${other.origin}/a.txt`)));
  expect(await get(`${given.origin}/a.txt`)).toMatchObject([{ failure: { kind: 'private-address' } }]);
  expect(other.requests).toEqual([]);
  expect(await get(`${given.origin}/a.txt`, { allowHosts: [other.host] })).toMatchObject([
    { state: 'saved' },
  ]);
});
