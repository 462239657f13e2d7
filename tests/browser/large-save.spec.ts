import { expect, MiB } from './support';
import { alterChunk, storedChunks, storedDownloads } from './support/inspect';
import { test } from './support/shared-browser';

test('a large file is closed only once it is checked, tells of that phase, and may go to the browser', async ({
  app,
  files,
  nginx,
}) => {
  const file = await files.random('large.bin', 96 * MiB);
  const server = await nginx();
  const url = server.url(file);
  const row = app.row();
  await app.add(url);
  await row.until('complete');
  await app.page.evaluate(() => {
    const { close } = FileSystemWritableFileStream.prototype;
    FileSystemWritableFileStream.prototype.close = async function () {
      document.body.dataset.closing = '';
      await new Promise((resolve) => addEventListener('go on', resolve));
      return close.call(this);
    };
  });

  // Hashing would otherwise meet the damage before the save does.
  await expect.poll(async () => (await storedDownloads(app.page))[0]!.sha256).toBe(file.sha256);
  await alterChunk(app.page, url, (await storedChunks(app.page, url)).at(-1)!.start);
  const asked = server.requests(file.name).length;
  await row.press('Save');
  await expect(app.page.getByRole('alert')).toContainText('damaged');
  await expect(app.page.locator('body')).not.toHaveAttribute('data-closing');
  expect(await app.savedHashes()).toEqual({});

  await expect.poll(() => server.requests(file.name).length).toBeGreaterThan(asked);
  await expect.poll(async () => (await storedDownloads(app.page))[0]!.state).toBe('complete');
  expect((await row.download('Use the browser’s downloads')).sha256).toBe(file.sha256);
  await row.until('saved');

  await row.press('Save');
  await expect(row.item).toContainText(/Finishing: the browser is checking the file,\s+(about|which takes)/);
  const warning = app.page.waitForEvent('dialog');
  await app.page.close({ runBeforeUnload: true });
  expect((await warning).type()).toBe('beforeunload');
  await (await warning).dismiss();
  await app.page.evaluate(() => dispatchEvent(new Event('go on')));
  await row.until('saved');
  expect(await app.savedHashes()).toEqual({ [file.name]: file.sha256 });
});
