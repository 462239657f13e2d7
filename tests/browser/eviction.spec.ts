import path from 'node:path';
import { App, expect, MiB, test } from './support';
import { Chromium } from './support/chromium';
import { Desktop } from './support/desktop';
import { SmallDisk } from './support/small-disk';

test('storage that a full disk took is reported, also on the next visit', async ({
  appHost,
  files,
  nginx,
  own,
}) => {
  const [whole, begun] = [
    await files.random('whole.bin', 8 * MiB),
    await files.random('begun.bin', 40 * MiB),
  ];
  const [server, slow] = [await nginx(), await nginx({ rate: MiB / 4 })];
  test.skip(!(await own(new SmallDisk(MiB))).mounted, 'A file system cannot be mounted here.');
  let disk!: SmallDisk, chromium!: Chromium, app!: App;
  // Chromium looks only once for something to evict, and now and then passes over an origin that is in use.
  await expect(async () => {
    await chromium?.kill();
    disk = await own(new SmallDisk(120 * MiB));
    chromium = await own(Chromium.launch({}, path.join(disk.root, 'profile')));
    app = await App.open(await chromium.newPage(), appHost.url);
    await app.add(server.url(whole), { checksum: whole.sha256 });
    await app.row(whole).until('complete');
    await app.page.reload();
    await app.add(slow.url(begun));
    await app.row(begun).untilStored(1);
    const databases = () => app.page.evaluate(async () => (await indexedDB.databases()).length);
    const before = await databases();
    disk.fill();
    await expect.poll(databases, { timeout: 15_000 }).toBeLessThan(before);
  }).toPass();

  const untilReported = async ({ page, rows }: App) => {
    const alert = page.getByRole('alert');
    await expect(alert).toContainText('It does that when the disk is nearly full');
    await expect(alert).toContainText('2 unsaved downloads went with it: whole.bin, begun.bin');
    await expect(rows).toHaveCount(0);
    await expect(page.locator('body')).not.toContainText(/private/i);
  };
  await untilReported(app);

  disk.empty();
  await chromium.relaunch();
  const next = await App.open(await chromium.newPage(), appHost.url);
  await untilReported(next);
  await next.button('Put back 2 links').click();
  await next.button('Download').click();
  await next.row(whole).until('complete');
  expect(await next.row(whole).proof()).toBe('verified');
  await next.page.reload();
  await next.row(whole).until('complete');
  await expect(next.page.getByRole('alert')).toHaveCount(0);
});

for (const [way, button] of [
  ['may show notifications', [404, 226]],
  ['is installed', [698, 237]],
] as const)
  test(`a large download gets persistent storage once KeepBytes ${way} @long`, async ({
    appHost,
    files,
    nginx,
    own,
  }) => {
    const desktop = await own(Desktop.start());
    const chromium = await own(Chromium.launch(desktop.launch));
    if (way === 'is installed')
      await chromium.context.addInitScript(() =>
        Object.defineProperty(Notification, 'permission', { value: 'denied' }),
      );
    const link = (await nginx({ rate: MiB / 16 })).url(await files.random('large.bin', 100 * MiB));
    const first = await App.open(await chromium.newPage(), appHost.url);
    await first.add(link);
    const opening = chromium.context.waitForEvent('page');
    await first.button('Move my downloads').click();
    const app = new App(await opening);
    await app.button('The whole notice').click();
    await expect(app.page.getByText(`once KeepBytes ${way}`)).toBeVisible();
    await app.button('Keep my downloads').click();
    await desktop.clickUntil(button, () => app.page.evaluate(() => navigator.storage.persisted()));
    await expect(app.button('Keep my downloads')).toBeHidden();
  });
