// This build beside the last release, and beside the peers on hosts that cap each connection.

import { MiB, test } from '../browser/support';
import { RELAY_TO_LOOPBACK } from '../browser/support/hosts';
import { command } from '../browser/support/inspect';

import { releasedApp } from '../servers/released';
import { aria2, byChromium, inFreshBrowser, untilComplete } from './support/contenders';
import { interleaved, report, scaled } from './support/rounds';
import { secondsFromClick } from './support/timing';

for (const [name, checked] of [
  ['complete', false],
  ['verified', true],
] as const)
  test(`uncapped: 1 GiB, until ${name}`, async ({ appHost, files, nginx, own }) => {
    const file = await files.random('loopback.bin', scaled(1));
    const link = (await nginx()).url(file);
    const by = (url: string) => () =>
      inFreshBrowser(url, (app, chromium) => untilComplete(app, chromium, link, file, checked));
    const { keepbytes, released } = await interleaved({
      keepbytes: by(appHost.url),
      released: by((await own(releasedApp())).url),
    });
    report('× released', released.seconds / keepbytes.seconds);
  });

test('adding: 100,000 links', async ({ appHost, nginx, own }) => {
  const { origin } = await nginx();
  const list = Array.from({ length: 100_000 }, (_, index) => `${origin}/${index}.bin`).join('\n');
  const by = (url: string) => () =>
    inFreshBrowser(url, async (app) => {
      await app.links.evaluate((box: HTMLTextAreaElement, list) => {
        box.value = list;
        box.dispatchEvent(new Event('input', { bubbles: true }));
      }, list);
      return { seconds: await secondsFromClick(app.button('Download'), '[data-state]', false) };
    });
  const { keepbytes, released } = await interleaved({
    keepbytes: by(appHost.url),
    released: by((await own(releasedApp())).url),
  });
  report('× released', released.seconds / keepbytes.seconds);
});

test.describe(() => {
  test.use({ keepbytes: RELAY_TO_LOOPBACK });

  test('throttled: each connection at 1 MiB/s, 512 MiB, with the relay', async ({
    appHost,
    files,
    link,
    nginx,
  }) => {
    const file = await files.random('throttled.bin', 512 * MiB);
    const network = await link(await nginx(), { line: () => ({ rate: MiB }) });
    const by = (connectionsPerHost?: number) => () =>
      inFreshBrowser(appHost.url, async (app, chromium) => {
        if (connectionsPerHost)
          await command(app.page, 'changeSettings', { changes: { connectionsPerHost } });
        return untilComplete(app, chromium, network.url(file), file, false);
      });
    // One connection has one speed throughout, so a sixteenth of the file stands for it.
    const part = await files.random('part.bin', file.size / 16);
    const { keepbytes, highest, aria, chromium } = await interleaved({
      keepbytes: by(),
      highest: by(64),
      aria: () => aria2(['-x16', '-s16', network.url(file)], [file]),
      chromium: () => byChromium(appHost.url, network.url(part), part),
    });
    report('× Chromium', (16 * chromium.seconds) / keepbytes.seconds);
    report('× aria2 -x16, at 64 connections', aria.seconds / highest.seconds);
  });
});
