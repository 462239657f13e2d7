import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, MiB, sha256OfFile, test } from '../browser/support';
import { clickLink, ExtendedChromium } from '../browser/support/extension';
import { releasedBuild } from '../servers/released';
import { untilIdle } from './support/contenders';
import { interleaved, report, scaled } from './support/rounds';
import { secondsOf } from './support/timing';
import { command } from '../browser/support/inspect';

test('extension: 2 GiB at 100 MiB/s with SHA-256, until it is on disk', async ({ files, link, nginx }) => {
  const file = await files.random('large.bin', scaled(2));
  await files.write('index.html', '<!doctype html><title>Files</title>');
  const server = await nginx({ cors: 'none' });
  const network = await link(server, { totalRate: 100 * MiB });

  /** `prepare` returns the click that starts the download. The browser gives the file its name when it is whole. */
  async function untilOnDisk(
    prepare: (browser: ExtendedChromium) => Promise<() => Promise<unknown>>,
    build?: string,
  ) {
    const browser = await ExtendedChromium.launch({ build });
    try {
      const click = await prepare(browser);
      await untilIdle(browser.bare);
      const saved = path.join(browser.downloads, file.name);
      const seconds = await secondsOf(async () => {
        await click();
        await expect.poll(() => existsSync(saved), { intervals: [50], timeout: 600_000 }).toBe(true);
      });
      expect(await sha256OfFile(saved)).toBe(file.sha256);
      return { seconds };
    } finally {
      await browser.close();
    }
  }

  async function pasted(browser: ExtendedChromium) {
    const app = await browser.openApp();
    await app.fill(network.url(file), { checksum: file.sha256 });
    // An attached debugger would copy every byte that the background fetches.
    return async () => {
      await app.button('Download').click();
      await app.page.locator('[data-state=running]').waitFor();
      await browser.detach();
    };
  }

  const { extension, released, chromium } = await interleaved({
    extension: () => untilOnDisk(pasted),
    released: () => untilOnDisk(pasted, path.join(releasedBuild(), 'dist/extension')),
    chromium: () =>
      untilOnDisk(async (browser) => {
        const takeOver = { enabled: false, fromBytes: 0, exceptSites: [] };
        await command((await browser.openApp()).page, 'changeSettings', { changes: { takeOver } });
        const page = await browser.open(server.url('index.html'));
        return () => clickLink(page, network.url(file));
      }),
  });
  report('× Chromium’s speed', chromium.seconds / extension.seconds);
  report('× released', released.seconds / extension.seconds);
});
