import { expect, KiB, test } from './support';

// Only Android and ChromeOS name the connection by default.
test.use({ launch: { args: ['--enable-blink-features=NetInfoDownlinkMax'] } });

test('Only on Wi-Fi holds a download on mobile data, and says why', async ({
  app,
  chromium,
  files,
  nginx,
}) => {
  const [file, server] = [await files.random('disk.img', 64 * KiB), await nginx()];
  const { page } = app;
  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByLabel('Only on Wi-Fi').check();
  await page.keyboard.press('Escape');
  const session = await chromium.context.newCDPSession(page);
  await session.send('Network.enable');
  const connect = (connectionType: 'cellular4g' | 'wifi') =>
    session.send('Network.emulateNetworkConditions', {
      connectionType,
      offline: false,
      latency: 0,
      downloadThroughput: 1e9,
      uploadThroughput: 1e9,
    });

  await connect('cellular4g');
  await app.add(server.url(file));
  await expect(page.getByText('It waits for Wi-Fi')).toBeVisible();
  expect(server.requests()).toEqual([]);
  await connect('wifi');
  expect(await app.row(file).save()).toBe(file.sha256);
});
