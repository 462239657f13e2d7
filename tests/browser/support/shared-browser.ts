// The usual fixtures, on one browser for a whole run. The app stays installed at one port, which spares each test the
// compiling of its scripts, and its storage is emptied in between. A test with `launch` options gets a browser of its own.
import { lastingPort } from '../../servers/ports';
import { test as base } from '.';
import { Chromium } from './chromium';
import { engineLog, keepRelayLocal, storedDownloads } from './inspect';

/** For `test.use`, where a test needs a first visit, or leaves more than storage behind: a quota, a notification. */
export const NEW_ORIGIN = { appPort: 0 };

export const test = base.extend<object, { sharedChromium: Chromium }>({
  appPort: [lastingPort, { option: true }],
  sharedChromium: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const chromium = await Chromium.launch({ permissions: ['notifications'] });
      await use(chromium);
      await chromium.close();
    },
    { scope: 'worker' },
  ],
  async chromium({ sharedChromium: chromium, appHost, appPort, launch, own }, use) {
    if (Object.keys(launch).length) return use(await own(Chromium.launch(launch)));
    await use(chromium);
    const [blank, ...tabs] = chromium.context.pages();
    const tab = tabs.at(-1);
    if (tab && test.info().status === 'failed')
      for (const { key } of await storedDownloads(tab)) console.log(await engineLog(tab, key));
    await Promise.all(tabs.map((page) => page.close()));
    await chromium.stopWorkers();
    const session = await chromium.context.newCDPSession(blank!);
    await session.send('Storage.clearDataForOrigin', {
      origin: new URL(appHost.url).origin,
      storageTypes: appPort ? 'indexeddb,file_systems,local_storage' : 'all',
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
