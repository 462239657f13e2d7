import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { App, expect, sha256OfFile, type TestFile } from '../../browser/support';
import { storedDownloads } from '../../browser/support/inspect';
import { Chromium } from '../../browser/support/chromium';
import { removeFolder, scratchFolder } from '../../servers/files';
import { program } from '../../servers/programs';
import { cpuSecondsOf } from './processes';
import { secondsFromClick, secondsOf } from './timing';

export async function untilIdle({ pid }: { pid: number }) {
  let last = -Infinity;
  const spent = () => -last + (last = cpuSecondsOf(pid));
  await expect.poll(spent, { intervals: [500], timeout: 300_000 }).toBeLessThan(0.05);
}

/** Runs `work` in a browser with a fresh profile, once the browser has finished starting. */
export async function inFreshBrowser<T>(url: string, work: (app: App, chromium: Chromium) => Promise<T>) {
  const chromium = await Chromium.launch();
  try {
    const app = await App.open(await chromium.newPage(), url);
    await untilIdle(chromium);
    return await work(app, chromium);
  } finally {
    await chromium.close();
  }
}

export function byKeepBytes(
  appUrl: string,
  link: string,
  file: TestFile,
  options?: Parameters<App['fill']>[1],
) {
  return inFreshBrowser(appUrl, async (app) => {
    await app.fill(link, options);
    const seconds = await secondsFromClick(app.button('Download'), '[data-state=complete]');
    const completeAt = Date.now();
    if (options?.checksum) expect(await app.row().proof()).toBe('verified');
    const save = await secondsFromClick(app.row().button('Save'), '[data-state=saved]');
    expect(await app.savedHashes()).toEqual({ [file.name]: file.sha256 });
    return { seconds, save, completeAt };
  });
}

/** Leaves the save out, and checks the SHA-256 that the app has worked out instead. */
export async function untilComplete(
  app: App,
  { pid }: Chromium,
  link: string,
  file: TestFile,
  checked: boolean,
) {
  await app.fill(link, checked ? { checksum: file.sha256 } : {});
  const before = cpuSecondsOf(pid);
  const seconds = await secondsFromClick(app.button('Download'), '[data-state=complete]');
  const cpu = cpuSecondsOf(pid) - before;
  await expect
    .poll(async () => (await storedDownloads(app.page))[0]!.sha256, { timeout: 300_000 })
    .toBe(file.sha256);
  return { seconds, cpu };
}

export function byChromium(appUrl: string, link: string, file: TestFile) {
  return inFreshBrowser(appUrl, async (_, { context }) => {
    const blank = context.pages()[0]!;
    let saved = '';
    const seconds = await secondsOf(async () => {
      const [download] = await Promise.all([
        blank.waitForEvent('download'),
        blank.evaluate((link) => location.assign(link), link),
      ]);
      saved = await download.path();
    });
    expect(await sha256OfFile(saved)).toBe(file.sha256);
    return { seconds };
  });
}

export async function aria2(args: string[], expected: TestFile[]) {
  const folder = scratchFolder('aria2');
  const flags = [
    '--no-conf',
    '--quiet',
    '--no-proxy=127.0.0.1',
    '--check-certificate=false',
    `--dir=${folder}`,
  ];
  try {
    const seconds = await secondsOf(() =>
      promisify(execFile)(program('aria2c'), ['-x6', '-s6', '-k1M', ...flags, ...args]),
    );
    for (const { name, sha256 } of expected) expect(await sha256OfFile(path.join(folder, name))).toBe(sha256);
    return { seconds };
  } finally {
    await removeFolder(folder);
  }
}
