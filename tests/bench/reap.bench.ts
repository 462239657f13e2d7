import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Address } from '../../src/model/jobs/reap-address';
import { expect, MiB, sha256, test, type App } from '../browser/support';
import { differences, fillReap, hashesIn, mirrorWith, PYTHON_DOCS } from '../browser/support/reaping';
import { everything } from '../browser/support/inspect';
import { serveKeepbytes, type AppHost } from '../servers/app';
import { removeFolder, scratchFolder } from '../servers/files';
import { releasedBuild } from '../servers/released';
import { inFreshBrowser } from './support/contenders';
import { cpuSecondsOf, peakMemory } from './support/processes';
import { interleaved, report } from './support/rounds';
import { secondsFromClick, secondsOf } from './support/timing';

test.use({ keepbytes: { flags: ['--allow-host', '127.0.0.1'] } });

async function secondsToReap(app: App, url: string) {
  await fillReap(app, url);
  return secondsFromClick(app.button('Reap'), '[data-state=complete]');
}

async function hashesByUrl(app: App) {
  const addresses: { value: Address }[] = await app.page.evaluate(everything('addresses'));
  return new Map(
    addresses.flatMap(({ value: { url, copy } }) => (copy ? [[url, copy.sha256] as const] : [])),
  );
}

test('reap: python3-doc, 50 ms before each reply', async ({ appHost, link, nginx }) => {
  const server = await nginx({ root: PYTHON_DOCS, cors: 'none' });
  const url = (await link(server, { line: () => ({ delayMs: 50 }) })).url({ name: '' });
  let mirrored: Record<string, string> = {};
  const by = (name: 'wget' | 'wget2', flags?: string[]) => async () => {
    const folder = scratchFolder(name);
    const seconds = await secondsOf(() => mirrorWith(name, url, folder, flags));
    const hashes = hashesIn(folder);
    if (name === 'wget') mirrored = hashes;
    await removeFolder(folder);
    return { seconds, files: Object.keys(hashes).length };
  };
  const { wget, wget2, keepbytes } = await interleaved({
    wget: by('wget'),
    wget2: by('wget2', ['--max-threads=2']),
    keepbytes: () =>
      inFreshBrowser(appHost.url, async (app) => {
        const seconds = await secondsToReap(app, url);
        const hashes = await hashesByUrl(app);
        expect(differences(mirrored, url, (file) => hashes.get(file))).toEqual([]);
        return { seconds, files: hashes.size };
      }),
  });
  report('× wget', wget.seconds / keepbytes.seconds);
  console.log(`  wget2 × wget: ${(wget.seconds / wget2.seconds).toFixed(2)}`);
});

/** Pages of 4 KB in a tree, each with ten children, the same menu, and a link across the site. */
function pageOf(index: number, count: number) {
  const children = Array.from({ length: 10 }, (_, child) => 10 * index + child + 1);
  const linked = [0, 1, 2, 3, ...children, (index * 7919) % count].filter((other) => other < count);
  return linked
    .map((other) => `<a href="${other}.html">Page ${other}</a>\n`)
    .join('')
    .padEnd(4000, `<p>${index}</p>`);
}

function writeSite(root: string, count: number) {
  const folder = path.join(root, String(count));
  mkdirSync(folder);
  for (let index = 0; index < count; index++)
    writeFileSync(path.join(folder, `${index}.html`), pageOf(index, count));
}

test('reap: 5,000 pages, beside the last release', async ({ appHost, files, nginx, own }) => {
  const count = Number(process.env.BENCH_PAGES ?? 5000);
  const server = await nginx({ cors: 'none' });
  writeSite(files.root, count);
  const by = (host: AppHost) => () =>
    inFreshBrowser(host.url, async (app, chromium) => {
      const spent = () => [chromium.pid, host.pid()].map(cpuSecondsOf);
      const before = spent();
      const seconds = await secondsToReap(app, server.url(`${count}/0.html`));
      const [browser, relay] = spent().map((now, index) => now - before[index]);
      await expect(app.row().item).toContainText(`${count.toLocaleString('en')} fetched`);
      return { seconds, browser, relay, cpu: browser + relay };
    });
  const old = await own(serveKeepbytes(['--allow-host', '127.0.0.1'], {}, releasedBuild()));
  const { released, now } = await interleaved({ released: by(old), now: by(appHost) });
  report('× released', released.seconds / now.seconds);
  report('processor time, released × this', released.cpu / now.cpu);
});

test('reap: generated sites of 5,000 and 50,000 pages', async ({ appHost, files, nginx }) => {
  const server = await nginx({ cors: 'none' });
  const figuresAt = async (count: number) => {
    writeSite(files.root, count);
    return inFreshBrowser(appHost.url, async (app, chromium) => {
      let seconds = 0;
      const cpuBefore = cpuSecondsOf(chromium.pid);
      const peak = await peakMemory(
        chromium.pid,
        async () => (seconds = await secondsToReap(app, server.url(`${count}/0.html`))),
      );
      const cpu = cpuSecondsOf(chromium.pid) - cpuBefore;
      console.log(
        `  ${count} pages: ${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${Math.round(peak / MiB)} MiB`,
      );
      const hashes = await hashesByUrl(app);
      const isRight = (index: number) =>
        hashes.get(server.url(`${count}/${index}.html`)) === sha256(pageOf(index, count));
      expect(Array.from({ length: count }, (_, index) => index).filter((index) => !isRight(index))).toEqual(
        [],
      );
      return { perPage: seconds / count, peak };
    });
  };
  const small = await figuresAt(5000);
  const large = await figuresAt(50_000);
  report('time for each page, × that at 5,000', large.perPage / small.perPage);
  report('memory, × that at 5,000', large.peak / small.peak);
});
