import { expect, MiB } from './support';
import { chunkBytes } from './support/stored';
import { test } from './support/underway';

test('a reload', async ({ app, underway }) => {
  await app.page.reload();
  await underway.expectToFinish(app);
});

test('closing the last tab does not stop it', async ({ app, openApp, underway }) => {
  await app.page.close();
  underway.network.reshape({});
  await expect.poll(() => underway.network.delivered).toBeGreaterThanOrEqual(underway.file.size);
  await underway.expectToFinish(await openApp());
});

test('the worker is stopped under an open tab', async ({ app, chromium, underway }) => {
  await chromium.stopWorkers();
  await underway.expectToFinish(app);
});

test('the tab is closed and the worker stopped', async ({ app, chromium, openApp, underway }) => {
  await app.page.close();
  await chromium.stopWorkers();
  await underway.expectToFinish(await openApp());
});

test.describe(() => {
  test.use({ launch: { watchWorker: true } });

  test('the network goes and returns', async ({ app, chromium, underway }) => {
    await chromium.context.setOffline(true);
    await underway.network.close();
    await app.row().until('waiting');
    await underway.network.up();
    await chromium.context.setOffline(false);
    await underway.expectToFinish(app);
  });
});

test('a pause lasts through a restart of the browser', async ({ app, chromium, openApp, underway }) => {
  await app.row().press('Pause');
  await app.row().until('paused');
  await expect.poll(() => underway.network.connections).toBe(0);
  const stored = await app.row().stored();
  await chromium.relaunch();
  const again = await openApp();
  await again.row().until('paused');
  expect(await again.row().stored()).toBe(stored);
  await again.row().press('Resume');
  await underway.expectToFinish(again);
});

test('two tabs show one download, which one engine writes', async ({ app, openApp, underway }) => {
  const second = await openApp();
  await second.add(underway.network.url(underway.file));
  await second.row().press('Pause');
  await app.row().until('paused');
  await expect.poll(async () => (await app.row().stored()) - (await second.row().stored())).toBe(0);
  await app.row().press('Resume');
  await second.row().until('running');
  underway.network.reshape({});
  await second.row().until('complete');
  expect(await chunkBytes(app.page)).toBe(underway.file.size);
  await underway.expectToFinish(app);
  await second.row().until('saved');
  await expect(second.rows).toHaveCount(1);
});

for (const cors of ['exposed', 'hidden'] as const) {
  test.describe(`with headers ${cors}`, () => {
    test.use({ cors });

    test('the browser is killed', async ({ chromium, openApp, underway }) => {
      await chromium.kill();
      await chromium.relaunch();
      await underway.expectToFinish(await openApp());
    });

    test('the server is restarted', async ({ app, underway }) => {
      await underway.server.stop();
      await underway.network.close();
      await app.row().until('waiting');
      await underway.server.restart();
      await underway.network.up();
      await underway.expectToFinish(app);
    });

    test('a file replaced during a pause is never joined to the old one', async ({
      app,
      files,
      underway,
    }) => {
      await app.row().press('Pause');
      await app.row().until('paused');
      const stored = await chunkBytes(app.page);
      const newer = await files.random(underway.file.name, underway.file.size, 'newer');
      underway.network.reshape({});
      await app.row().press('Resume');
      await app.row().until('blocked');
      expect(await chunkBytes(app.page)).toBe(stored);
      await app.row().startOver();
      expect(await app.row().save()).toBe(newer.sha256);
    });
  });
}

test('a server that stops serving ranges has its 200 reply compared, not appended', async ({
  app,
  underway,
}) => {
  await app.row().press('Pause');
  await app.row().until('paused');
  await underway.server.restart({ server: 'max_ranges 0;' });
  underway.network.reshape({});
  await app.row().press('Resume');
  expect(await app.row().save()).toBe(underway.file.sha256);
  expect(underway.server.requests().some(({ status, sent }) => status === 200 && sent > 8 * MiB)).toBe(true);
});
