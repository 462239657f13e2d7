// The usual fixtures, on one browser for a whole run. Each test's app has a new port, and so empty storage.
// A test with `launch` options gets a browser of its own.
import { test as base } from '.';
import { Chromium } from './chromium';
import { engineLog, keepRelayLocal, storedDownloads } from './inspect';

export const test = base.extend<object, { sharedChromium: Chromium }>({
  sharedChromium: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const chromium = await Chromium.launch({ permissions: ['notifications'] });
      await use(chromium);
      await chromium.close();
    },
    { scope: 'worker' },
  ],
  async chromium({ sharedChromium: chromium, appHost, launch, own }, use) {
    if (Object.keys(launch).length) return use(await own(Chromium.launch(launch)));
    await use(chromium);
    const [blank, ...tabs] = chromium.context.pages();
    const tab = tabs.at(-1);
    if (tab && test.info().status === 'failed')
      for (const { key } of await storedDownloads(tab)) console.log(await engineLog(tab, key));
    await Promise.all(tabs.map((page) => page.close()));
    const session = await chromium.context.newCDPSession(blank!);
    await session.send('Storage.clearDataForOrigin', {
      origin: new URL(appHost.url).origin,
      storageTypes: 'all',
    });
    await session.detach();
    await chromium.stopWorkers();
  },
  async app({ openApp }, use) {
    const app = await openApp();
    await keepRelayLocal(app.page);
    await use(app);
  },
});
