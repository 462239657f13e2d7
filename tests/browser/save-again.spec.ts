import path from 'node:path';
import { expect, KiB, MiB, type App } from './support';
import { copyOut, testedEntries } from './support/saved-files';
import { test } from './support/shared-browser';

async function saveAll(app: App, how: string) {
  await app.more('Save all');
  await app.button(how).click();
}

test('no save offers the name of an earlier only copy, and Save all takes what the list shows', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const late = ['c.bin', 'd.bin', 'e.bin'];
  for (const name of ['a.bin', 'b.bin']) await files.random(name, KiB);
  await app.add(['a.bin', 'b.bin', ...late].map((name) => server.url(name)));
  await expect(app.page.locator('[data-state=complete]')).toHaveCount(2);
  await app.button('Show them').click();
  const show = app.page.getByLabel('Show');
  await expect(show.locator(':checked')).toHaveText('One cause (3)');
  await expect(app.page.getByText('Showing 3 of 5 rows: one cause')).toBeVisible();
  await show.selectOption('All');
  await expect(app.rows).toHaveCount(5);
  await saveAll(app, 'Save as ZIP');
  await app.row('a.bin').until('saved');

  for (const name of late) await files.random(name, KiB);
  await app.button('Retry these 3').click();
  await expect(app.page.locator('[data-state=complete]')).toHaveCount(3);
  await saveAll(app, 'Save as ZIP');
  await expect(
    app.page.getByText(
      'Saved 3 files in “keepbytes-files (2).zip”. This ZIP does not hold the 2 files saved before.',
    ),
  ).toBeVisible();
  const entries = async (name: string) =>
    testedEntries(await copyOut(app.page, name, path.join(files.root, name)));
  expect(await entries('keepbytes-files.zip')).toEqual(['a.bin', 'b.bin']);
  expect(await entries('keepbytes-files (2).zip')).toEqual(late);

  const namesakes = [await files.random('1/x.bin', KiB), await files.random('2/X.bin', 2 * KiB)];
  for (const file of namesakes) {
    await app.add(server.url(file));
    await app.row(file).until('complete');
    await app.row(file).press('Save');
    await app.row(file).until('saved');
    await app.row(file).remove();
  }
  expect(await app.savedHashes()).toMatchObject({
    'x.bin': namesakes[0]!.sha256,
    'X (2).bin': namesakes[1]!.sha256,
  });
});

test('a Save all that fails or is cancelled says what it wrote, and goes on from there', async ({
  app,
  files,
  nginx,
}) => {
  // The test's folder is in the browser's storage too, and must not count.
  await app.page.evaluate(() => {
    const estimate = navigator.storage.estimate.bind(navigator.storage);
    navigator.storage.estimate = async () => ({
      usage: Reflect.get(await estimate(), 'usageDetails').indexedDB,
    });
  });
  const server = await nginx();
  const all = await Promise.all(['a.bin', 'long.bin', 'slow.bin'].map((name) => files.random(name, 3 * MiB)));
  await app.add(all.map((file) => server.url(file)));
  await expect(app.page.locator('[data-state=complete]')).toHaveCount(3);
  await expect(app.page.getByText(/^9\.\d+\sMB in storage/)).toBeVisible();
  const disk = await app.page.evaluateHandle(() => {
    const disk = {
      refuses: ['long.bin', 'slow.bin'],
      goOn: undefined as (() => void) | undefined,
      holds: true,
    };
    const { createWritable } = FileSystemFileHandle.prototype;
    FileSystemFileHandle.prototype.createWritable = async function () {
      // As Windows answers for a path that is too long.
      if (disk.refuses.includes(this.name)) throw new DOMException('', 'NotFoundError');
      if (this.name === 'slow.bin' && disk.holds) await new Promise<void>((resolve) => (disk.goOn = resolve));
      return createWritable.call(this);
    };
    return disk;
  });
  await saveAll(app, 'Save to folder');
  await expect(app.page.getByRole('alert')).toContainText('only about 260 characters');
  await app.row('a.bin').until('saved');

  await disk.evaluate((disk) => (disk.refuses = []));
  await app.button('Try again').click();
  await expect.poll(() => app.folderHashes().catch(() => ({}))).toMatchObject({ 'long.bin': all[1]!.sha256 });
  await expect.poll(() => disk.evaluate(({ goOn }) => Boolean(goOn))).toBe(true);
  await app.button('Cancel').click();
  await disk.evaluate((disk) => ((disk.holds = false), disk.goOn!()));
  await expect(app.page.getByText('Save all was cancelled. Saved in “folder”: 1 of 2 files.')).toBeVisible();
  await app.row('slow.bin').until('complete');

  await saveAll(app, 'Save to folder');
  await app.row('slow.bin').until('saved');
  expect(await app.folderHashes()).toEqual(Object.fromEntries(all.map(({ name, sha256 }) => [name, sha256])));
  await expect(app.page.getByText(/\d\s(kB|bytes) in storage/)).toBeVisible();
});
