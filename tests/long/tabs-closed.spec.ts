import { setTimeout as sleep } from 'node:timers/promises';
import { expect, MiB, seededBytes, sha256, test } from '../browser/support';
import { keepGoingOnAndroid } from '../browser/support/android';
import { BareChromium } from '../browser/support/bare-chromium';
import { keepRelayLocal, storedDownloads } from '../browser/support/inspect';
import { honest } from '../servers/faults-behaviour';
import { startFaultServer } from '../servers/faults-server';

const MINUTE = 60_000;

test('a download that needs 12 more minutes finishes with no tab and no debugger', async ({
  appHost,
  own,
}) => {
  // The browser fetches two ranges at a time.
  const file = seededBytes(192 * MiB);
  const server = await own(startFaultServer(honest(file), { cors: 'hidden', bytesPerSecond: MiB / 8 }));
  const notifications = { [`${new URL(appHost.url).origin},*`]: { setting: 1 } };
  const browser = await own(
    BareChromium.launch([], { profile: { content_settings: { exceptions: { notifications } } } }),
  );
  await browser.withApp(appHost.url, async (app) => {
    await keepRelayLocal(app.page);
    await app.add(`${server.origin}/long.bin`);
    await app.row().untilStored(1);
    await keepGoingOnAndroid(app.row());
    await expect(app.row().item).toContainText(/The browser is fetching this \(/);
  });
  await browser.closeTabs(appHost.url);
  const closedAt = Date.now();

  const targets = async (type: string) =>
    (await browser.targets()).filter((target) => target.type === type && target.url.startsWith(appHost.url))
      .length;
  await expect.poll(() => targets('service_worker'), { timeout: 6 * MINUTE, intervals: [5000] }).toBe(0);
  console.log(`the worker had ended after ${Math.round((Date.now() - closedAt) / 1000)} s`);
  // The engine's last request, once it has stored everything, checks the file's end.
  const endChecked = () => server.sent() >= file.length && server.log.at(-1)!.offset === file.length - 256;
  await expect.poll(endChecked, { timeout: 20 * MINUTE, intervals: [1000] }).toBe(true);
  // A tab that is open too soon prevents the notification, and one that opens too late finds it dismissed.
  await sleep(10_000);
  const minutes = (Math.max(...server.log.map(({ endedAt }) => endedAt!)) - closedAt) / MINUTE;
  console.log(
    `${minutes.toFixed(1)} minutes with no tab; ${server.sent() - file.length} bytes fetched twice`,
  );
  expect.soft(server.sent() - file.length).toBeLessThan(file.length / 100);
  expect(minutes).toBeGreaterThan(12);
  expect(await targets('page')).toBe(0);

  await server.close();
  await browser.withApp(appHost.url, async (app) => {
    const shown = await app.page.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(
        ({ title, body }) => `${title}: ${body}`,
      ),
    );
    expect(shown).toEqual([expect.stringContaining('long.bin: Downloaded')]);
    expect((await storedDownloads(app.page))[0]).toMatchObject({ state: 'complete', proof: 'consistent' });
    expect(await app.row().save()).toBe(sha256(file));
  });
});
