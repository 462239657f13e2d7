// The extension's row is in `extension.bench.ts`.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, GiB, MiB, sha256OfFile, test, type TestFile } from '../browser/support';
import { command } from '../browser/support/inspect';
import { savingChromium } from '../browser/support/saving-chromium';
import { releasedApp } from '../servers/released';
import { byChromium, inFreshBrowser, untilIdle } from './support/contenders';
import { peakMemory } from './support/processes';
import { interleaved, report, scaled } from './support/rounds';
import { secondsFromClick, secondsOf } from './support/timing';
import { requireDiskFor } from './support/whole-job';

/** From the click to the file on disk, with SHA-256. The debugger leaves at the click, since it would copy every byte. */
async function streamed(appUrl: string, link: string, file: TestFile, watchesMemory = false) {
  const { bare, downloads, close } = await savingChromium();
  try {
    const clickedAt = await bare.withApp(appUrl, async (app) => {
      await command(app.page, 'changeSettings', { changes: { saveLargeWhenDone: true } });
      await app.fill(link, { checksum: file.sha256 });
      await untilIdle(bare);
      const now = Date.now();
      await app.button('Download').click();
      return now;
    });
    const saved = path.join(downloads, file.name);
    let savedAt = 0;
    const untilSaved = async () => {
      await expect.poll(() => existsSync(saved), { intervals: [50], timeout: 3_000_000 }).toBe(true);
      savedAt = Date.now();
    };
    // Sampling memory slows the browser.
    const peak = watchesMemory ? await peakMemory(bare.pid, untilSaved) : await untilSaved().then(() => 0);
    expect(await sha256OfFile(saved)).toBe(file.sha256);
    return { seconds: (savedAt - clickedAt) / 1000, savedAt, peak: peak / MiB };
  } finally {
    await close();
  }
}

test('when done: 2 GiB at 100 MiB/s with SHA-256', async ({ appHost, files, link, nginx }) => {
  const file = await files.random('large.bin', scaled(2));
  const url = (await link(await nginx(), { totalRate: 100 * MiB })).url(file);
  const { keepbytes, chromium } = await interleaved({
    keepbytes: async () => ({ seconds: (await streamed(appHost.url, url, file)).seconds }),
    chromium: () => byChromium(appHost.url, url, file),
  });
  report('× Chromium’s speed', chromium.seconds / keepbytes.seconds);
});

test('when done: 4 GiB at 40 MiB/s, from the last byte to the file', async ({
  appHost,
  files,
  link,
  nginx,
}) => {
  const file = await files.random('large.bin', scaled(4));
  const network = await link(await nginx(), { totalRate: 40 * MiB });
  const { keepbytes } = await interleaved({
    async keepbytes() {
      // The last request checks the file's end, so the time is taken where a whole file's worth has passed.
      const whole = network.delivered + file.size;
      let arrivedAt = 0;
      const timer = setInterval(() => network.delivered >= whole && (arrivedAt ||= Date.now()), 10);
      const { seconds, savedAt } = await streamed(appHost.url, network.url(file), file).finally(() =>
        clearInterval(timer),
      );
      return { seconds, tail: (savedAt - arrivedAt) / 1000 };
    },
  });
  report('% of the whole time', (100 * keepbytes.tail) / keepbytes.seconds);
});

test('when done: 1 GiB with no cap, with SHA-256', async ({ appHost, files, nginx, own }) => {
  const file = await files.random('large.bin', scaled(1));
  const url = (await nginx()).url(file);
  const old = await own(releasedApp());
  const { keepbytes, released } = await interleaved({
    keepbytes: async () => ({ seconds: (await streamed(appHost.url, url, file)).seconds }),
    released: () =>
      inFreshBrowser(old.url, async (app) => {
        await app.fill(url, { checksum: file.sha256 });
        const download = await secondsFromClick(app.button('Download'), '[data-state=complete]');
        const save = await secondsOf(async () => {
          const begun = app.page.waitForEvent('download');
          await app.button('Use the browser’s downloads').click();
          await (await begun).path();
        });
        return { seconds: download + save };
      }),
  });
  report('× released’s fastest way', released.seconds / keepbytes.seconds);
});

test('when done: memory for 20 GiB beside 2 GiB', async ({ appHost, files, nginx }) => {
  // The source, the stored bytes and the saved file.
  requireDiskFor(scaled(30));
  const server = await nginx();
  const peakFor = async (gibs: number) => {
    const file = await files.random('large.bin', scaled(gibs));
    const { peak } = await streamed(appHost.url, server.url(file), file, true);
    console.log(`  ${file.size / GiB} GiB: ${peak.toFixed(0)} MiB at the peak`);
    return peak;
  };
  const small = await peakFor(2);
  report('× the smaller file’s peak', (await peakFor(20)) / small);
});
