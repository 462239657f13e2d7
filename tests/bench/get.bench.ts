import { execFile } from 'node:child_process';
import { open, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { GiB, KiB, MiB, test } from '../browser/support';
import { removeFolder, scratchFolder } from '../servers/files';
import { program } from '../servers/programs';
import { interleaved, report } from './support/rounds';

const COMMAND = path.resolve('dist/server/keepbytes.js');

/** Has a Node program print its peak resident memory, in KiB, as it ends. */
const PRINT_PEAK = `--import=data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS))`;
/** One start is too short to time. */
const STARTS = 10;
const run = promisify(execFile);

/** Whole processes, one after another, in an empty folder. Each must succeed. */
async function timed(...lines: string[][]) {
  const cwd = scratchFolder('bench');
  // What an earlier program left unwritten must not hold this one up.
  await run('sync');
  const times: number[] = [];
  for (const [name, ...args] of lines) {
    const start = performance.now();
    await run(name!, args, { cwd, env: { HOME: cwd, PATH: process.env.PATH } });
    times.push((performance.now() - start) / 1000);
  }
  await removeFolder(cwd);
  return { seconds: times.reduce((sum, time) => sum + time), first: times[0]!, last: times.at(-1)! };
}

async function peakOf(...args: string[]) {
  const cwd = scratchFolder('bench');
  const { stdout } = await run(process.execPath, [PRINT_PEAK, ...get(...args).slice(1)], {
    cwd,
    env: { HOME: cwd },
  });
  await removeFolder(cwd);
  return Number(stdout) / KiB;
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
    // No contender: how long this disk takes to hold the bytes for certain.
    disk: () => timed(['dd', `if=${file.path}`, 'of=copy', 'bs=2M', 'conv=fdatasync']),
  });
  report('× aria2', times.aria2.seconds / times.keepbytes.seconds);
  report('× curl and sha256sum', times.curl.seconds / times.keepbytes.seconds);
});

test('get: 5,000 files of 20 KB, at once, far away and again', async ({ files, link, nginx }) => {
  const all = [];
  for (let number = 1; number <= 5000; number++) all.push(await files.random(`${number}.bin`, 20 * KiB));
  const server = await nginx();
  const far = await link(server, { line: () => ({ delayMs: 50 }) });
  const [list, sums] = [path.join(files.root, 'links.txt'), path.join(files.root, 'SHA256SUMS')];
  await writeFile(list, all.map((file) => server.url(file)).join('\n'));
  await writeFile(sums, all.map(({ sha256, name }) => `${sha256}  ${name}\n`).join(''));
  const checked = get('-x', '16', '-i', list, '-i', sums);
  const range = '[1-5000].bin';
  const farRange = `http://127.0.0.1:${far.port}/${range}`;
  const times = await interleaved({
    keepbytes: () => timed(checked, checked),
    aria2: () => timed(aria2('-j16', '-i', list)),
    curl: () => timed(curl('-Z', server.url(range))),
    keepbytesFar: () => timed(get('-x', '16', farRange)),
    curlFar: () => timed(curl('-Z', '--parallel-immediate', '--parallel-max', '16', farRange)),
  });
  server.clearLog();
  await timed(checked, checked);
  report('requests when unchanged', server.requests().length - all.length);
  report('× aria2', times.aria2.seconds / times.keepbytes.first);
  report('× curl, which checks nothing', times.curl.seconds / times.keepbytes.first);
  report('× curl with 50 ms to each reply', times.curlFar.seconds / times.keepbytesFar.seconds);
  report('× the first run, when unchanged', times.keepbytes.first / times.keepbytes.last);
});

test('get: each connection capped at 1 MiB/s', async ({ files, link, nginx }) => {
  const file = await files.random('capped.bin', 256 * MiB);
  const url = (await link(await nginx(), { line: () => ({ rate: MiB }) })).url(file);
  const times = await interleaved({
    keepbytes: () => timed(get('-x', '64', url)),
    aria2: () => timed(aria2('-x16', '-s16', '-k1M', url)),
  });
  report('× aria2', times.aria2.seconds / times.keepbytes.seconds);
});

test('get: one small file', async ({ files, nginx }) => {
  const url = (await nginx()).url(await files.random('small.bin', 20 * KiB));
  const times = await interleaved({
    keepbytes: () => timed(...Array.from({ length: STARTS }, (_, index) => get('-d', `${index}`, url))),
    node: () => timed(...Array<string[]>(STARTS).fill([process.execPath, '-e', '0'])),
  });
  report('× the time of node -e 0', times.keepbytes.seconds / times.node.seconds);
});

test('get: memory for large files', async ({ files, nginx }) => {
  const server = await nginx();
  const peaks = [];
  for (const size of [2, 20]) {
    // The source is sparse, so that only the download needs the room.
    const file = await files.random(`${size}.img`, MiB);
    const handle = await open(file.path, 'r+');
    await handle.truncate(size * GiB);
    await handle.utimes(new Date(2024, 0), new Date(2024, 0));
    await handle.close();
    peaks.push(await peakOf(server.url(file)));
    report(`MiB at ${size} GiB`, peaks.at(-1)!);
  }
  report('× the memory for ten times the size', peaks[1]! / peaks[0]!);
});

test('get: memory for 100,000 links', async ({ files, nginx }) => {
  const file = await files.random('one.bin', KiB);
  const server = await nginx({ server: `rewrite ^/many/ /${file.name} break;` });
  const links = Array.from({ length: 100_000 }, (_, number) => server.url(`many/${number}.bin`));
  const list = await files.write('links.txt', links.join('\n'));
  report('MiB', await peakOf('-x', '16', '-i', list.path));
});
