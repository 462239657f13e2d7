import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { App, expect, GiB, MiB } from '../../browser/support';
import { Chromium } from '../../browser/support/chromium';
import { Files } from '../../servers/files';
import { Nginx } from '../../servers/nginx';
import { memoryOf, peakMemory } from './processes';
import { secondsFromClick } from './timing';

/** The source is deleted before the save, so at most two copies exist at once. */
export function requireDiskFor(size: number) {
  const { bavail, bsize } = statfsSync(tmpdir());
  const needed = 2 * size + 2 * GiB;
  if (bavail * bsize < needed) throw new Error(`This needs ${needed / GiB} GiB free in ${tmpdir()}.`);
}

/** Downloads and saves one file in a fresh browser, and returns its seconds and its memory in MiB. */
export async function measureWholeJob(appUrl: string, size: number) {
  requireDiskFor(size);
  const files = new Files();
  const server = await Nginx.start({ root: files.root });
  const chromium = await Chromium.launch();
  try {
    const file = await files.random('large.bin', size);
    const app = await App.open(await chromium.newPage(), appUrl);
    await app.fill(server.url(file));
    // The browser's own start-up goes on for some seconds after the page is ready.
    await delay(5000);
    const idle = await memoryOf(chromium.pid);
    const seconds = { download: 0, save: 0 };
    const peak = await peakMemory(chromium.pid, async () => {
      seconds.download = await secondsFromClick(app.button('Download'), '[data-state=complete]');
      await files.close();
      seconds.save = await secondsFromClick(app.row().button('Save'), '[data-state=saved]');
    });
    expect(await app.savedHashes()).toEqual({ [file.name]: file.sha256 });
    const result = { ...seconds, requests: server.requests().length, idle: idle / MiB, peak: peak / MiB };
    console.log(
      `${size / GiB} GiB: downloaded in ${seconds.download.toFixed(1)} s, saved in ${seconds.save.toFixed(1)} s;`,
      `${result.idle.toFixed(0)} MiB idle, ${result.peak.toFixed(0)} MiB at the peak; ${result.requests} requests`,
    );
    return result;
  } finally {
    await Promise.all([chromium.close(), server.close(), files.close()]);
  }
}
