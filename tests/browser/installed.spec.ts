import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { cpSync } from 'node:fs';
import { builtApp, serveStatic } from '../servers/app';
import { Files } from '../servers/files';
import { ROOT } from '../servers/programs';
import { expect, MiB } from './support';
import { NEW_ORIGIN } from './support/shared-browser';
import { test } from './support/underway';

test.use(NEW_ORIGIN);

test('the browser finds the app installable, with icons of the sizes that it names', async ({ app }) => {
  const session = await app.page.context().newCDPSession(app.page);
  await expect
    .poll(async () => (await session.send('Page.getInstallabilityErrors')).installabilityErrors)
    .toEqual([]);
  const { data } = await session.send('Page.getAppManifest');
  const icons: { src: string; sizes: string; type: string; purpose?: string }[] = JSON.parse(data!).icons;
  expect(icons.map(({ purpose }) => purpose)).toContain('maskable');
  for (const { src, sizes } of icons.filter(({ type }) => type === 'image/png')) {
    const actual = await app.page.evaluate(async (src) => {
      const { width, height } = await createImageBitmap(await (await fetch(src)).blob());
      return `${width}x${height}`;
    }, src);
    expect(actual).toBe(sizes);
  }
});

test.describe(() => {
  test.use({ launch: { watchWorker: true } });

  test('offline, the app opens, lists its downloads and saves a complete one', async ({
    app,
    appHost,
    chromium,
    files,
    nginx,
    openApp,
  }) => {
    const file = await files.random('offline.bin', 9 * MiB);
    const server = await nginx();
    await app.add(server.url(file));
    await app.row(file).until('complete');
    await chromium.relaunch();
    await Promise.all([appHost.stop(), server.stop(), chromium.context.setOffline(true)]);
    expect(await (await openApp()).row(file).save()).toBe(file.sha256);
  });
});

test('the first download asks for persistent storage', async ({ app, files, nginx }) => {
  const file = await files.random('first.bin', 1);
  await app.page.evaluate(() => {
    navigator.storage.persist = async () => Boolean((document.body.dataset.asked = 'yes'));
  });
  await app.add((await nginx()).url(file));
  await expect(app.page.locator('body')).toHaveAttribute('data-asked', 'yes');
});

const updating = test.extend<{ site: string; nextBuild: string }>({
  site: async ({ own }, use) => {
    const { root } = await own(new Files());
    cpSync(builtApp(), root, { recursive: true });
    await use(root);
  },
  appHost: async ({ own, site }, use) => use(await own(serveStatic(site))),
  nextBuild: async ({ own }, use) => {
    const { root } = await own(new Files());
    await promisify(execFile)('npx', ['vite', 'build', '--minify', 'false', '--outDir', root], { cwd: ROOT });
    await use(root);
  },
});

updating(
  'an update in the middle of a download hands it to the new worker',
  async ({ nextBuild, site, app, underway }) => {
    const script = () => app.page.locator('script[type=module]').getAttribute('src');
    const oldScript = await script();
    cpSync(nextBuild, site, { recursive: true });
    await app.page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await Promise.all([app.page.waitForEvent('load'), app.button('Update').click()]);
    expect(await script()).not.toBe(oldScript);
    await app.row().untilStored((await app.row().stored()) + 1, 15_000);
    await underway.expectToFinish(app);
  },
);
