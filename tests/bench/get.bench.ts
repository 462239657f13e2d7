import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { GiB, KiB, MiB, test } from '../browser/support';
import { removeFolder, scratchFolder } from '../servers/files';
import { program } from '../servers/programs';
import { interleaved, report } from './support/rounds';

const COMMAND = path.resolve('dist/server/keepbytes.js');

/** Whole processes, one after another, in an empty folder. Each must succeed. */
async function timed(...lines: string[][]) {
  const cwd = scratchFolder('bench');
  const times: number[] = [];
  for (const [name, ...args] of lines) {
    const start = performance.now();
    await promisify(execFile)(name!, args, { cwd, env: { HOME: cwd, PATH: process.env.PATH } });
    times.push((performance.now() - start) / 1000);
  }
  await removeFolder(cwd);
  return { seconds: times.reduce((sum, time) => sum + time), first: times[0]!, last: times.at(-1)! };
}

const get = (...args: string[]) => [process.execPath, COMMAND, 'get', '-q', ...args];
const aria2 = (...args: string[]) => [program('aria2c'), '-q', ...args];
const curl = (...args: string[]) => [program('curl'), '-sf', '--remote-name-all', ...args];

test('get: 1 GiB with a SHA-256', async ({ files, nginx }) => {
  const file = await files.random('large.bin', GiB);
  const url = (await nginx()).url(file);
  const times = await interleaved({
    keepbytes: () => timed(get(url, '--checksum', file.sha256)),
    aria2: () => timed(aria2('-x6', '-s6', `--checksum=sha-256=${file.sha256}`, url)),
    curl: () => timed(curl(url), ['sha256sum', file.name]),
  });
  report('× aria2', times.aria2.seconds / times.keepbytes.seconds, { atLeast: 2 });
  report('× curl and sha256sum', times.curl.seconds / times.keepbytes.seconds, { atLeast: 1.5 });
});

test('get: 5,000 files of 20 KB, at once, far away and again', async ({ files, link, nginx }) => {
  const all = [];
  for (let number = 1; number <= 5000; number++) all.push(await files.random(`${number}.bin`, 20 * KiB));
  const server = await nginx();
  const far = await link(server, { line: () => ({ delayMs: 50 }) });
  const [list, sums] = [path.join(files.root, 'links.txt'), path.join(files.root, 'SHA256SUMS')];
  await writeFile(list, all.map((file) => server.url(file)).join('\n'));
  await writeFile(sums, all.map(({ sha256, name }) => `${sha256}  ${name}\n`).join(''));
  const range = '[1-5000].bin';
  const farRange = `http://127.0.0.1:${far.port}/${range}`;
  const times = await interleaved({
    keepbytes: () => timed(get('-i', list, '-i', sums), get('-i', list, '-i', sums)),
    aria2: () => timed(aria2('-j16', '-i', list)),
    curl: () => timed(curl('-Z', server.url(range))),
    keepbytesFar: () => timed(get(farRange)),
    curlFar: () => timed(curl('-Z', '--parallel-immediate', '--parallel-max', '16', farRange)),
  });
  report('× aria2', times.aria2.seconds / times.keepbytes.first, { atLeast: 2 });
  report('× curl, which checks nothing', times.curl.seconds / times.keepbytes.first, { atLeast: 0 });
  report('× curl with 50 ms to each reply', times.curlFar.seconds / times.keepbytesFar.seconds, {
    atLeast: 0.9,
  });
  report('× the first run, when unchanged', times.keepbytes.first / times.keepbytes.last, { atLeast: 5 });
});

test('get: each connection capped at 1 MiB/s', async ({ files, link, nginx }) => {
  const file = await files.random('capped.bin', 512 * MiB);
  const url = (await link(await nginx(), { line: () => ({ rate: MiB }) })).url(file);
  const times = await interleaved({
    keepbytes: () => timed(get('-x', '64', url)),
    aria2: () => timed(aria2('-x16', '-s16', '-k1M', url)),
  });
  report('× aria2', times.aria2.seconds / times.keepbytes.seconds, { atLeast: 2.5 });
});

test('get: one small file', async ({ files, nginx }) => {
  const url = (await nginx()).url(await files.random('small.bin', 20 * KiB));
  const times = await interleaved({
    keepbytes: () => timed(get(url)),
    node: () => timed([process.execPath, '-e', '0']),
  });
  report('× the time of node -e 0', times.keepbytes.seconds / times.node.seconds, { atMost: 3 });
});
