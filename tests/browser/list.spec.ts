import { expect, KiB, MiB, type App } from './support';
import { command, everything } from './support/inspect';
import { inSettings, setField } from './support/settings';
import { test } from './support/shared-browser';

const names = (app: App) => app.rows.getByRole('heading');
const queue = (app: App) => app.page.getByRole('region', { name: 'Queue' });

test('every file is counted, and failures of one cause are retried together', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const all = await Promise.all(
    [1, 2, 3, 4, 5, 6].map((year) => files.random(`${year}/data.bin`, KiB, 'same')),
  );
  const checksum = (hex: string) => ({ algorithm: 'sha256', hex, from: 'user' }) as const;
  const late = [7, 8, 9].map((year) => `${year}/data.bin`);
  await command(app.page, 'add', {
    files: [
      ...all.map((file, index) => ({
        url: server.url(file),
        checksum: checksum(index < 5 ? file.sha256 : '0'.repeat(64)),
      })),
      ...late.map((path) => ({ url: server.url(path) })),
    ],
  });
  await expect(queue(app)).toContainText('9 files: 4 failed, 5 verified');
  const causes = app.page.getByRole('group', { name: 'Causes' });
  await expect(causes).toContainText(/^3 downloads failed\. The file was not found/);
  await expect(app.rows.nth(2)).toContainText(/Needs you\s+8\s/);

  await app.page.getByLabel('Show').selectOption({ label: 'Failed (4)' });
  await expect(app.rows).toHaveCount(4);
  await app.button('Show them').click();
  await expect(app.rows).toHaveCount(3);
  for (const path of late) await files.random(path, KiB);
  await app.button('Retry these 3').click();
  await expect(queue(app)).toContainText('1 failed, 5 verified, 3 complete without checksum');
  await expect(causes).toBeHidden();
  await expect(app.rows).toHaveCount(1);
});

test('the title’s percentage covers the whole queue, and never falls', async ({
  app,
  files,
  link,
  nginx,
}) => {
  const network = await link(await nginx(), { totalRate: 2 * MiB });
  const all = await Promise.all(Array.from({ length: 12 }, (_, n) => files.random(`${n}.bin`, 400 * KiB)));
  const seen = await app.page.evaluateHandle(() => {
    const titles: string[] = [];
    const observer = new MutationObserver(() => titles.push(document.title));
    observer.observe(document.head, { subtree: true, childList: true, characterData: true });
    return titles;
  });
  await app.add(all.map((file) => network.url(file)));
  await expect(queue(app)).toContainText('12 complete');
  const percents = (await seen.jsonValue()).map((title) => parseInt(title)).filter(Number.isFinite);
  expect(percents.length).toBeGreaterThan(1);
  expect(percents).toEqual(percents.toSorted((a, b) => a - b));
});

test('the focus stays in place, and a row moves among those shown', async ({ app, files, link, nginx }) => {
  const server = await nginx();
  const network = await link(server, { totalRate: 50 * KiB });
  const slow = ['red-1.bin', 'blue.bin', 'red-2.bin'].map((name) => files.random(name, 4 * MiB));
  const done = await files.random('done.bin', KiB);
  await app.add([...(await Promise.all(slow)).map((file) => network.url(file)), server.url(done)]);
  await app.row(done).save();
  await expect(app.row(done).item).toBeFocused();

  await app.page.getByRole('searchbox').fill('red');
  await app.row('red-1').press('Details');
  await app.row('red-1').press('Move down');
  await expect(names(app)).toHaveText(['red-2.bin', 'red-1.bin']);
  await expect(app.button('Move down')).toBeFocused();

  await app.button('Pause all').click();
  await expect(app.button('Pause all')).toBeHidden();
  await app.page.keyboard.press('Tab');
  await expect(app.button('Resume all')).toBeFocused();
  await app.row('red-2').press('Resume');
  network.reshape({});
  await app.row('red-2').until('complete');
  await expect(app.row('red-2').item).toBeFocused();
});

test('settings read what people type, refuse the rest aloud, and remember the hours', async ({ app }) => {
  await setField(app, 'Total speed limit', '0,5');
  await setField(app, 'Limit per download', '250k');
  await inSettings(app, async (dialog) => {
    await expect(dialog.getByLabel('Total speed limit')).toHaveValue('0.5');
    await expect(dialog.getByLabel('Limit per download')).toHaveValue('0.25');
    await dialog.getByLabel('Downloads at once').fill('99');
    await expect(dialog.getByRole('alert')).toHaveText(/from 1 to 32. Until then it stays: 4/);

    const [hours, from] = [dialog.getByLabel('set hours'), dialog.getByLabel('From', { exact: true })];
    await hours.click();
    await from.fill('01:30');
    expect(await storedHours(app)).toBeNull();
    await dialog.getByRole('button', { name: 'Use these hours' }).click();
    await expect.poll(() => storedHours(app)).toMatchObject({ from: 90 });
    await hours.click();
    await expect(from).toBeHidden();
    await hours.click();
    await expect(from).toHaveValue('01:30');
  });
});

function storedHours(app: App) {
  return app.page.evaluate(`${everything('settings')}.then(([{ value }]) => value.hours)`);
}

test('the manual opens from the first screen with the app’s server gone', async ({ app, appHost }) => {
  await appHost.stop();
  await app.page.reload();
  await app.button('Read the manual').click();
  const help = app.page.getByRole('dialog', { name: 'Help' });
  await expect(help.getByRole('heading', { name: 'Using KeepBytes' })).toBeVisible();
  await expect(help.getByRole('img').first()).not.toHaveJSProperty('naturalWidth', 0);
  await help.getByRole('link', { name: 'Save your files' }).first().click();
  await expect(help.getByLabel('Page')).toHaveValue('saving.md');
});
