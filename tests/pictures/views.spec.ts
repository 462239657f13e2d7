// Draws every view, for looking over the design. They go to the folder that KEEPBYTES_VIEWS names.
import type { Page } from '@playwright/test';
import { expect, KiB, MiB } from '../browser/support';
import { clickLink, test } from '../browser/support/extension';
import { copyFinished, everyday, fillList } from '../browser/support/scene';

const WIDE = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 640 };

test.use({ launch: { viewport: WIDE } });

async function draw(page: Page, name: string, size = WIDE, colorScheme: 'light' | 'dark' = 'light') {
  await page.setViewportSize(size);
  await page.emulateMedia({ colorScheme });
  await page.mouse.move(0, 0);
  await page.screenshot({ path: `${process.env.KEEPBYTES_VIEWS ?? 'test-results/views'}/${name}.png` });
}

async function drawBoth(page: Page, name: string) {
  await draw(page, `${name}-phone`, PHONE);
  await draw(page, name);
}

test('the views of the web app', async ({ appHost, chromium, files, link, nginx, openApp }) => {
  const session = await chromium.context.browser()!.newBrowserCDPSession();
  await session.send('Browser.grantPermissions', { permissions: ['durableStorage'] });
  const app = await openApp(appHost.url.replace('localhost', '127.0.0.1'));
  const { page } = app;
  const server = await nginx({ server: 'location /private/ { return 403; }' });
  await page.getByText('never start from zero').waitFor();
  await drawBoth(page, '01-empty');

  const slow = await link(server, { line: () => ({ rate: 96 * KiB }) });
  const first = await files.write('conference-keynote.mp4', Buffer.alloc(150_000_000));
  await app.add(slow.url(first));
  await app.row(first).untilStored(MiB);
  await drawBoth(page, '02-one-row');
  await app.row(first).remove();

  await app.add(server.url(await files.random('notes.txt', KiB)));
  await app.row('notes.txt').save();
  await copyFinished(app, 239, everyday);
  const two = [await files.random('debian-13-amd64.iso', 64 * MiB), await files.random('talk.mkv', 40 * MiB)];
  await app.add(two.map((file) => slow.url(file)));
  for (const file of two) await app.row(file).untilStored(2 * MiB);
  await drawBoth(page, '03-240-finished-2-running');
  await draw(page, '04-dark', WIDE, 'dark');
  await app.row(two[0]).press('Details');
  await page.getByText('Added', { exact: true }).waitFor();
  await drawBoth(page, '05-details');
  await page.keyboard.press('Escape');
  await app.rows.nth(4).getByRole('button', { name: 'Details' }).click();
  await page.getByText('Added', { exact: true }).waitFor();
  await draw(page, '06-details-finished');
  await page.keyboard.press('Escape');
  for (const file of two) await app.row(file).remove();

  await copyFinished(app, 495, everyday);
  await fillList(app, files, server, link);
  await drawBoth(page, '07-500-rows');
  await page.setViewportSize(PHONE);
  await app.rows.nth(8).scrollIntoViewIfNeeded();
  await draw(page, '07-history-phone', PHONE);
  await page.evaluate(() => scrollTo(0, 0));
  await draw(page, '07-500-rows-tablet', { width: 820, height: 900 });
  await app.add([server.url('missing-dataset.tar.gz'), server.url('private/thesis.pdf')]);
  await expect(page.locator('[data-state=blocked]')).toHaveCount(2);
  await drawBoth(page, '08-failures');
  await draw(page, '08-failures-dark-phone', PHONE, 'dark');

  const topics =
    'Sorting Graphs Trees Hashing Heaps Strings Flows Geometry Randomness Parsing Caching Review';
  const links = topics.split(' ').map((topic, n) => `<a href="week-${n + 1}/slides.pdf">${topic}</a>`);
  await files.write('course/plan.html', `<title>Algorithms</title>${links.join()}`);
  await app.add(server.url('course/plan.html'));
  await app.row('plan.html').press('Pick files');
  await app.button('Download 12 files').waitFor();
  await drawBoth(page, '09-picker');
  await page.keyboard.press('Escape');

  await app.button('Settings').click();
  await app.button('Add folder rule').waitFor();
  await drawBoth(page, '10-settings');
  await app.button('Add folder rule').click();
  await draw(page, '10-settings-folders');
});

test('the views of the extension', async ({ extended, site }) => {
  const app = await extended.openApp();
  const page = await extended.open(`${site.origin}/login`);
  await page.evaluate(() => (document.title = 'Members’ library'));
  site.file('handbook.pdf');
  site.file('recordings.zip');
  site.rate = 8 * MiB;
  await clickLink(page, '/files/handbook.pdf');
  await app.row('handbook.pdf').until('saved');
  site.rate = 256 * KiB;
  await clickLink(page, '/files/recordings.zip');
  await app.row('recordings.zip').untilStored(1);
  await app.page.bringToFront();
  await draw(app.page, '11-extension');
  const popup = await extended.open(`${extended.origin}/popup.html`);
  await page.bringToFront();
  await popup.reload();
  await popup.getByRole('list', { name: 'Recent files' }).waitFor();
  await popup.bringToFront();
  await draw(popup, '12-popup', { width: 352, height: 480 });
});
