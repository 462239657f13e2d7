import path from 'node:path';
import type { Files } from '../servers/files';
import type { Nginx } from '../servers/nginx';
import { expect, KiB, MiB, sha256, type App } from './support';
import { test } from './support/shared-browser';
import { alterChunk, command } from './support/inspect';
import { copyOut, testedEntries, unzip } from './support/saved-files';
import { chunkBytes } from './support/stored';

/** What a host may call its files, and where each must land. */
const PATHS = {
  '../../escape.txt': 'escape.txt',
  'Docs/a.txt': 'Docs/a.txt',
  README: 'README',
  'big/model.bin': 'big/model.bin',
  'docs/a.txt': 'docs (2)/a.txt',
  'naïve/日本語.txt': 'naïve/日本語.txt',
  readme: 'readme (2)',
  'what?.txt': 'what_.txt',
  x: 'x',
  'x/y': 'x (2)/y',
};

/** Returns the SHA-256 that each saved path must have. */
async function addGroup(app: App, files: Files, server: Nginx) {
  const members = await Promise.all(
    Object.entries(PATHS).map(async ([path, saved], index) => {
      const file = await files.random(`${index}.bin`, path.startsWith('big') ? 9 * MiB : index * KiB);
      return { url: server.url(file), path, saved, file };
    }),
  );
  const specs = members.map(({ url, path }) => ({ url, path }));
  await command(app.page, 'addGroup', { id: server.url(), name: 'set', files: specs });
  await app.row().until('complete');
  return Object.fromEntries(members.map(({ saved, file }) => [saved, file.sha256]));
}

function hashesIn(zip: string) {
  return Object.fromEntries(testedEntries(zip).map((name) => [name, sha256(unzip('-p', zip, name))]));
}

test('a group is one row, and saves to a folder under safe, distinct paths', async ({
  app,
  files,
  nginx,
}) => {
  const expected = await addGroup(app, files, await nginx());
  await expect(app.rows).toHaveCount(1);
  expect(await app.row().proof()).toBe('consistent');
  await app.row().press('Save to folder');
  await app.row().until('saved');
  expect(await app.folderHashes()).toEqual(expected);
  await expect.poll(() => chunkBytes(app.page)).toBe(0);
});

test('a group saves as one ZIP, but not while a chunk is damaged', async ({ app, files, nginx }) => {
  const server = await nginx();
  const expected = await addGroup(app, files, server);
  await alterChunk(app.page, server.url('7.bin'), 0);
  await app.row().press('Save as ZIP');
  await expect(app.page.getByRole('alert')).toContainText('set.zip was not saved. A chunk was damaged');
  expect(await app.savedHashes()).toEqual({});
  await expect
    .poll(() => server.requests('7.bin').filter(({ range }) => !range?.start).length)
    .toBeGreaterThan(1);

  await expect(async () => {
    await app.row().until('complete');
    await app.row().press('Save as ZIP');
    await app.row().until('saved', 5000);
  }).toPass();
  expect(hashesIn(await copyOut(app.page, 'set.zip', path.join(files.root, 'set.zip')))).toEqual(expected);
  await expect.poll(() => chunkBytes(app.page)).toBe(0);
});

test('a file that fails shows why, and a ZIP without it asks first', async ({ app, files, nginx }) => {
  const server = await nginx();
  const good = await files.random('good.bin', KiB);
  const specs = ['good.bin', 'lost.bin'].map((path) => ({ url: server.url(path), path }));
  await command(app.page, 'addGroup', { id: server.url(), name: 'set', files: specs });
  await app.row().until('blocked');
  await app.row().button('Show why').click();
  await expect(app.row().item).toContainText('not found');
  await app.row().press('Save as ZIP');
  await expect(app.page.getByRole('alertdialog')).toContainText('Save 1 of 2 files?');
  await app.button('Save these').click();
  expect(hashesIn(await copyOut(app.page, 'set.zip', path.join(files.root, 'set.zip')))).toEqual({
    'good.bin': good.sha256,
  });
  await app.row().until('blocked');
  expect(Object.keys(await app.savedHashes())).toEqual(['set.zip']);
  expect(await chunkBytes(app.page)).toBe(good.size);
});

test.describe('without pickers', () => {
  test.use({ launch: { pickers: 'missing' } });

  test('the ZIP goes to the browser, and the stored copy stays', async ({ app, files, nginx }) => {
    const expected = await addGroup(app, files, await nginx());
    const stored = await chunkBytes(app.page);
    const zip = await app.row().download('Save as ZIP');
    expect(zip.name).toBe('set.zip');
    expect(hashesIn(zip.path)).toEqual(expected);
    await app.row().until('saved');
    expect(await chunkBytes(app.page)).toBe(stored);
  });
});
