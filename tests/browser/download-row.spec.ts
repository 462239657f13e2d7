import { expect, KiB, MiB } from './support';
import { chunkBytes } from './support/stored';
import { test } from './support/underway';

test('a row shows its name, bar, percent, bytes, speed and times', async ({ app, underway }) => {
  const { item } = app.row(underway.file);
  await expect(item.locator('progress')).toHaveAttribute('max', String(underway.file.size));
  for (const words of [/\d%/, /\d\s\w+ of [\d.]+\sMB/, /\d\s\w+\/s/, /\d.* left/, /\d.* elapsed/])
    await expect(item).toContainText(words);
  await expect(app.page.getByText(/[\d.]+\sMB in storage/)).toBeVisible();
});

test('Content-Disposition names the file, made safe for every OS', async ({ app, files, nginx }) => {
  const file = await files.random('get', 10 * KiB);
  const header = `attachment; filename=plain.pdf; filename*=UTF-8''..%2Fr%C3%A9sum%C3%A9%3A%202.pdf`;
  const server = await nginx({
    server: `add_header Content-Disposition "${header}";`,
  });
  await app.add(server.url(file));
  expect(await app.row('résumé').save()).toBe(file.sha256);
  expect(Object.keys(await app.savedHashes())).toEqual([
    expect.stringMatching(/^[^./:][^/:]*ésumé[^/:]*2\.pdf$/),
  ]);
});

test('removing unsaved bytes asks first', async ({ app, underway }) => {
  await app.row().press('Remove');
  await app.confirm('Cancel');
  expect(await chunkBytes(app.page)).toBeGreaterThanOrEqual(MiB);
  await app.row().remove();
  await expect(app.rows).toHaveCount(0);
  await expect.poll(() => underway.network.connections).toBe(0);
  expect(await chunkBytes(app.page)).toBe(0);
});

test('a cancelled picker and a failed close() lose nothing', async ({ app, files, nginx }) => {
  const file = await files.random('kept.bin', 9 * MiB);
  await app.add((await nginx()).url(file));
  await app.row().until('complete');
  await app.page.evaluate(() => {
    const failOnce = (owner: object, name: string, error: string) => {
      const real = Reflect.get(owner, name);
      Reflect.set(owner, name, async function (this: Partial<WritableStream>) {
        Reflect.set(owner, name, real);
        await this?.abort?.();
        throw new DOMException('', error);
      });
    };
    failOnce(window, 'showSaveFilePicker', 'AbortError');
    failOnce(FileSystemWritableFileStream.prototype, 'close', 'QuotaExceededError');
  });
  await app.row().press('Save');
  await app.row().press('Save');
  await expect(app.page.getByText(/was not saved.*disk is full/)).toBeVisible();
  expect(await chunkBytes(app.page)).toBe(file.size);
  expect(await app.row().save()).toBe(file.sha256);
  expect(await chunkBytes(app.page)).toBe(0);
});

test.describe('without the File System Access API', () => {
  test.use({ launch: { pickers: 'missing' } });

  test('a blob URL saves the file, and its chunks stay until it is removed', async ({
    app,
    files,
    nginx,
  }) => {
    const file = await files.random('blob.bin', 9 * MiB);
    await app.add((await nginx()).url(file));
    await app.row().until('complete');
    expect(await app.row().download()).toMatchObject({ name: file.name, sha256: file.sha256 });
    await app.row().until('saved');
    expect(await chunkBytes(app.page)).toBe(file.size);
    await app.row().remove();
    await expect.poll(() => chunkBytes(app.page)).toBe(0);
  });
});
