import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, KiB, MiB } from './support';
import { clickLink, test } from './support/extension';
import { command } from './support/inspect';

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
  await app.row('second.bin').inDetails(() => expect(app.page.getByText(item!.filename)).toBeVisible());
  const popup = await extended.open(`${extended.origin}/popup.html`);
  const recent = popup.getByRole('list', { name: 'Recent files' });
  await expect(recent).toHaveText(/second.bin.*Open/s);
  await expect(recent.getByRole('button', { name: 'Show in folder' })).toBeVisible();
});

test('a deleted file is missed at once, and Download again loses no copy @long', async ({
  extended,
  site,
}) => {
  const app = await extended.openApp();
  const served = (name: string) => site.file(name, KiB);
  const all = {
    'lost.pdf': served('lost.pdf'),
    'once.pdf': served('once.pdf'),
    'repo/a.txt': served('a.txt'),
  };
  await app.add([`${site.origin}/open/lost.pdf`, `${site.origin}/open/once.pdf?uses=1`]);
  const files = [{ url: `${site.origin}/open/a.txt`, path: 'a.txt' }];
  await command(app.page, 'addGroup', { id: `${site.origin}/repo`, name: 'repo', files });
  await expect(app.page.locator('[data-state=saved]')).toHaveCount(3);

  for (const name of ['lost.pdf', 'repo']) rmSync(path.join(extended.downloads, name), { recursive: true });
  await app.row('lost.pdf').press('Open');
  const notice = app.page.getByRole('status').filter({ hasText: '“lost.pdf” cannot be found' });
  await notice.getByRole('button', { name: 'Download again' }).click();
  await app.row('repo').press('Download again');
  await extended.untilOnDisk(all);

  const once = app.row('once.pdf');
  await once.press('Download again');
  await once.until('blocked');
  await app.page.evaluate(() => {
    chrome.downloads.show = async (id) =>
      void (document.body.dataset.shown = (await chrome.downloads.search({ id }))[0]!.filename);
  });
  await once.press('Show in folder');
  await expect(app.page.locator('body')).toHaveAttribute('data-shown', /once.pdf$/);
});

test('the popup leaves a take-over to the browser too @long', async ({ extended, site }) => {
  const large = site.file('large.bin');
  site.rate = 64 * KiB;
  await clickLink(await extended.open(`${site.origin}/login`), '/files/large.bin');
  const popup = await extended.open(`${extended.origin}/popup.html`);
  await expect.poll(() => popup.evaluate(() => chrome.notifications.getAll())).not.toEqual({});
  await popup.getByRole('button', { name: 'Leave it to the browser' }).click();
  await expect(popup.getByText('Nothing is downloading.')).toBeVisible();
  site.rate = 64 * MiB;
  await extended.untilOnDisk({ 'large.bin': large });
});
