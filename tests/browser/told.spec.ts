import { expect, KiB, MiB } from './support';
import { clickLink, test } from './support/extension';

test('a take-over can be left to the browser, and a saved file is told of and found', async ({
  extended,
  site,
}) => {
  const app = await extended.openApp();
  const page = await extended.open(`${site.origin}/login`);
  // Neither a native notification nor a native menu can be clicked from here, so their events are raised by hand.
  const raise = (event: string, ...args: unknown[]) =>
    page
      .context()
      .serviceWorkers()[0]!
      .evaluate(`chrome.${event}.dispatch(...${JSON.stringify(args)})`);
  const notices = () => app.page.evaluate(async () => Object.keys(await chrome.notifications.getAll()));
  const [large, second] = [site.file('large.bin'), site.file('second.bin')];
  site.rate = 256 * KiB;
  await page.evaluate(() => (document.title = 'Members’ area'));
  await clickLink(page, '/files/large.bin');
  await expect.poll(notices).toEqual([expect.stringMatching(/^taken /)]);
  await expect(app.row().item).toContainText('Members’ area');
  await app.row().inDetails(() => expect(app.button('Leave it to the browser')).toBeVisible());
  // By now a save follows the download, under the name that the browser's own is to have.
  await expect
    .poll(() => app.page.evaluate(() => chrome.downloads.search({ filenameRegex: 'large.bin$' })))
    .toHaveLength(1);
  await raise('notifications.onButtonClicked', (await notices())[0], 0);
  await expect(app.rows).toHaveCount(0);
  site.rate = 64 * MiB;
  await extended.untilOnDisk({ 'large.bin': large });

  const linkUrl = `${site.origin}/files/second.bin`;
  await raise('contextMenus.onClicked', { menuItemId: 'link', pageUrl: page.url(), linkUrl });
  await extended.untilOnDisk({ 'large.bin': large, 'second.bin': second });
  const [item] = await app.page.evaluate(() => chrome.downloads.search({ filenameRegex: 'second.bin$' }));
  await expect.poll(notices).toEqual([`saved ${item!.id}`]);

  await raise('contextMenus.onClicked', { menuItemId: 'reap', pageUrl: page.url() });
  await expect(app.page.getByRole('textbox', { name: 'Start address' })).toHaveValue(page.url());
  await app.page.evaluate(
    () => (chrome.downloads.show = async (id) => void (document.body.dataset.shown = `${id}`)),
  );
  await app.row('second.bin').press('Show in folder');
  await expect(app.page.locator('body')).toHaveAttribute('data-shown', `${item!.id}`);
  const popup = await extended.open(`${extended.origin}/popup.html`);
  const recent = popup.getByRole('list', { name: 'Recent files' });
  await expect(recent).toHaveText(/second.bin.*Open/s);
  await expect(recent.getByRole('button', { name: 'Show in folder' })).toBeVisible();
});
