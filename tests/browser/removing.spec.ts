import { expect, KiB, MiB } from './support';
import { command, keepRelayLocal, storedDownloads } from './support/inspect';
import { chunkBytes } from './support/stored';
import { NEW_ORIGIN } from './support/shared-browser';
import { test } from './support/underway';

test.use(NEW_ORIGIN);

test('Undo brings a running download back, after a reload and from another tab', async ({
  app,
  openApp,
  underway,
}) => {
  const other = await openApp();
  await app.row().press('Remove');
  await app.confirm('Remove');
  await expect(other.rows).toHaveCount(0);
  await app.page.reload();
  await expect(app.button('Undo')).toBeVisible();
  await expect(app.rows).toHaveCount(0);
  await other.button('Undo').click();
  await expect(app.button('Undo')).toBeHidden();
  await underway.expectToFinish(app);
});

test('a removal ends by itself with its tab closed, and at once for a link that is added again', async ({
  app,
  files,
  nginx,
  openApp,
}) => {
  const server = await nginx();
  const [gone, again] = [await files.random('gone.bin', MiB), await files.random('again.bin', KiB)];
  await app.add([server.url(gone), server.url(again)]);
  for (const file of [gone, again]) {
    await app.row(file).until('complete');
    await app.row(file).press('Remove');
    await app.confirm('Remove');
  }
  await app.add(server.url(again));
  await app.row(again).until('complete');
  await app.page.close();
  const later = await openApp();
  await expect.poll(() => chunkBytes(later.page), { timeout: 30_000 }).toBe(again.size);
  await expect(later.rows.getByRole('heading')).toHaveText([again.name]);
});

test('removing a group pauses only the files that nothing else needs', async ({ app, files, underway }) => {
  const own = await files.random('own.bin', 16 * MiB);
  const members = [underway.file, own].map((file) => ({ url: underway.network.url(file), path: file.name }));
  const paused = async () =>
    (await storedDownloads(app.page)).flatMap(({ name, state }) => (state === 'paused' ? name : []));
  await command(app.page, 'addGroup', { id: 'pair', name: 'pair', files: members });
  await command(app.page, 'removeSoon', { keys: [], groups: ['pair'] });
  expect(await paused()).toEqual([own.name]);
  await app.button('Undo').click();
  await expect.poll(paused).toEqual([]);
  await expect(app.rows).toHaveCount(2);
});

test('with storage full, Remove frees the room at once', async ({
  appHost,
  chromium,
  files,
  nginx,
  openApp,
}) => {
  const server = await nginx();
  const [old, large] = [await files.random('old.bin', 4 * MiB), await files.random('large.bin', 32 * MiB)];
  const session = await chromium.context.newCDPSession(chromium.context.pages()[0]!);
  // IndexedDB remembers how much room it has, so this comes before its first write.
  await session.send('Storage.overrideQuotaForOrigin', {
    origin: new URL(appHost.url).origin,
    quotaSize: 12 * MiB,
  });
  const app = await openApp();
  await keepRelayLocal(app.page);
  await app.add(server.url(old));
  await app.row(old).until('complete');
  await app.add(server.url(large));
  await app.row(large).until('blocked');
  await app.row(old).press('Remove');
  await app.confirm('Remove');
  await expect(app.rows).toHaveCount(1);
  expect((await storedDownloads(app.page)).map(({ name }) => name)).toEqual([large.name]);
  await expect(app.button('Undo')).toBeHidden();
});

test('a double click presses one control once', async ({ app, nginx, underway }) => {
  const slowly = { delay: 150 };
  await app.row().button('Pause').dblclick(slowly);
  await app.row().until('paused');
  await app.row().button('Details').dblclick(slowly);
  await expect(app.button('Details')).toHaveAttribute('aria-expanded', 'true');
  await app.row().press('Details');

  const server = await nginx();
  await app.add([server.url('a.bin'), server.url('b.bin')]);
  for (const name of ['a.bin', 'b.bin']) await app.row(name).until('blocked');
  await app.row('a.bin').press('Details');
  await app.row('a.bin').button('Remove').dblclick(slowly);
  await expect(app.rows.getByRole('heading')).toHaveText(['b.bin', underway.file.name]);
  await expect(app.page.getByText('Removed a.bin.')).toBeVisible();
  expect(await app.row(underway.file).state()).toBe('paused');
});

test.describe('without pickers', () => {
  test.use({ launch: { pickers: 'missing' } });

  test('Remove and Start over ask about a Saved row, whose stored copy may be the only one', async ({
    app,
    files,
    nginx,
  }) => {
    const file = await files.random('only.bin', KiB);
    await app.add((await nginx()).url(file));
    await app.row().until('complete');
    await app.row().download();
    await app.row().until('saved');
    await app.row().press('Details');
    for (const button of ['Remove', 'Start over']) {
      await app.row().press(button);
      await expect(app.page.getByRole('alertdialog')).toContainText('may be the only copy');
      await app.confirm('Cancel');
    }
    expect(await chunkBytes(app.page)).toBe(file.size);
  });
});

test('a press counts though the list moves under it, and not when the pointer leaves', async ({
  app,
  files,
  nginx,
}) => {
  const file = await files.random('moved.bin', 1000);
  const server = await nginx();
  await app.add([server.url(file), server.url('missing.bin')]);
  const row = app.row(file);
  await row.until('complete');
  await app.row('missing.bin').until('blocked');
  const { mouse } = app.page;

  await row.button('Details').hover();
  await mouse.down();
  await mouse.move(5, 5, { steps: 3 });
  await mouse.up();

  const box = row.item.getByRole('checkbox', { name: 'Select' });
  for (const [index, control] of [row.button('Save'), box].entries()) {
    // The list may move by itself between the two, and the press must begin on the control.
    await expect(async () => {
      await mouse.move(5, 5);
      await mouse.up();
      await control.hover();
      await mouse.down();
      expect(await control.evaluate((element) => element.matches(':active'))).toBe(true);
    }).toPass();
    await app.page.evaluate((top) => (document.body.style.paddingTop = `${top}px`), 60 * (index + 1));
    await mouse.up();
    await row.until('saved');
  }
  await expect(box).toBeChecked();
  await expect(row.button('Details')).toHaveAttribute('aria-expanded', 'false');
});
