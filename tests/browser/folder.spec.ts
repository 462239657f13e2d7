import { expect, KiB, MiB, sha256, type App } from './support';
import { test } from './support/shared-browser';
import { alterChunk, command, storedDownloads } from './support/inspect';
import { putInFolder } from './support/saved-files';
import { chooseFolder } from './support/settings';
import { chunkBytes } from './support/stored';

const untilAllSaved = (app: App, count: number) =>
  expect(app.page.locator('[data-state=saved]')).toHaveCount(count);

test('each finished file is saved and freed, and nothing is overwritten', async ({ app, files, nginx }) => {
  const server = await nginx();
  const early = await files.random('early.bin', 6 * MiB);
  const later = [
    await files.write('same.txt', 'the same'),
    await files.write('other.txt', 'version 2'),
    await files.write('empty.txt', 'not empty'),
    await files.write('blocked', 'a folder has this name'),
    await files.write('a/twin.txt', 'first twin'),
    await files.write('b/twin.txt', 'other twin'),
  ];
  const before = {
    'same.txt': 'the same',
    'other.txt': 'version 1',
    'empty.txt': '',
    'blocked/kept': 'kept',
  };
  for (const [path, content] of Object.entries(before)) await putInFolder(app.page, path, content);

  await app.add(server.url(early));
  await app.row(early).until('complete');
  await chooseFolder(app);
  await app.add(later.map((file) => server.url(file)));
  await untilAllSaved(app, 7);

  expect(await app.folderHashes()).toEqual({
    'a/twin.txt': later[4]!.sha256,
    'b/twin.txt': later[5]!.sha256,
    ...Object.fromEntries(Object.entries(before).map(([path, content]) => [path, sha256(content)])),
    'early.bin': early.sha256,
    'other (2).txt': later[1]!.sha256,
    'empty (2).txt': later[2]!.sha256,
    'blocked (2)': later[3]!.sha256,
  });
  await expect.poll(() => chunkBytes(app.page)).toBe(0);
});

test('a wrong checksum is never saved, and a damaged chunk is fetched again first', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const wrong = await files.random('wrong.bin', 10 * KiB);
  const damaged = await files.random('damaged.bin', 10 * KiB);
  await app.add(server.url(wrong), { checksum: sha256('something else') });
  await app.row(wrong).until('blocked');
  await app.add(server.url(damaged));
  await app.row(damaged).until('complete');
  await alterChunk(app.page, server.url(damaged), 0);

  await chooseFolder(app);
  await app.row(damaged).until('saved');
  expect(await app.folderHashes()).toEqual({ 'damaged.bin': damaged.sha256 });
  expect(await app.row(wrong).state()).toBe('blocked');
});

test('files wait while the permission has lapsed, and one click restores it', async ({
  app,
  files,
  nginx,
}) => {
  const file = await files.random('waiting.bin', 10 * KiB);
  await chooseFolder(app);
  // The permission of an origin-private folder never lapses by itself.
  await app.page.addInitScript(() => {
    let state = 'prompt';
    Object.assign(FileSystemHandle.prototype, {
      queryPermission: async () => state,
      requestPermission: async () => (state = 'granted'),
    });
  });
  await app.page.reload();
  await app.add((await nginx()).url(file));
  await app.row(file).until('complete');
  expect(await app.folderHashes()).toEqual({});
  await app.button('Allow folder').click();
  await app.row(file).until('saved');
  expect(await app.folderHashes()).toEqual({ [file.name]: file.sha256 });
});

test('a refused name is changed, and a failed write holds up no other file', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const all = await Promise.all(['link.lnk', 'full.bin', 'fine.bin'].map((name) => files.random(name, KiB)));
  // As a folder on a real disk behaves: Chromium refuses some extensions there, and the disk can be full.
  await app.page.evaluate(() => {
    const { getFileHandle } = FileSystemDirectoryHandle.prototype;
    FileSystemDirectoryHandle.prototype.getFileHandle = async function (name, options) {
      if (name.endsWith('.lnk')) throw new TypeError('Name is not allowed.');
      return getFileHandle.call(this, name, options);
    };
    const { createWritable } = FileSystemFileHandle.prototype;
    let failed = false;
    FileSystemFileHandle.prototype.createWritable = async function () {
      if (this.name !== 'full.bin' || failed) return createWritable.call(this);
      failed = true;
      throw new DOMException('', 'QuotaExceededError');
    };
  });
  await chooseFolder(app);
  await app.add(all.map((file) => server.url(file)));
  await untilAllSaved(app, 2);
  await expect(app.page.getByRole('alert')).toContainText('full.bin was not saved. The disk is full');
  expect(await app.folderHashes()).toEqual({ link_lnk: all[0]!.sha256, 'fine.bin': all[2]!.sha256 });
  await app.button('Try again').click();
  await untilAllSaved(app, 3);
  expect((await app.folderHashes())['full.bin']).toBe(all[1]!.sha256);
});

test('files that finish just before the worker is stopped are shown and saved', async ({
  app,
  chromium,
  files,
  nginx,
}) => {
  const server = await nginx();
  const [alone, member] = [await files.random('alone.bin', KiB), await files.random('member.bin', KiB)];
  await chooseFolder(app);
  await command(app.page, 'add', { files: [{ url: server.url(alone) }], paused: true });
  // From the news that it has begun on, all is lost, as is whatever a worker holds back when it is stopped.
  const worker = chromium.context.serviceWorkers().findLast((one) => one.url().startsWith(app.page.url()))!;
  await worker.evaluate(() => {
    const { postMessage } = BroadcastChannel.prototype;
    BroadcastChannel.prototype.postMessage = function (news) {
      const hasEnded = news.downloads?.some(({ status }) => status.state === 'complete');
      if (hasEnded) BroadcastChannel.prototype.postMessage = () => {};
      else postMessage.call(this, news);
    };
  });
  await app.row(alone).press('Resume');
  await expect.poll(async () => (await storedDownloads(app.page))[0]!.state).toBe('complete');
  const members = [{ url: server.url(member), path: member.name }];
  await command(app.page, 'addGroup', { id: 'https://sets.example/set', name: 'set', files: members });
  await expect
    .poll(async () => (await storedDownloads(app.page)).map(({ state }) => state))
    .toEqual(['complete', 'complete']);
  await chromium.stopWorkers();
  for (const name of [alone.name, 'set']) await app.row(name).until('saved');
  expect(await app.folderHashes()).toEqual({ [alone.name]: alone.sha256, 'set/member.bin': member.sha256 });
});

test('a save cut short by a closed tab is done again under the same name', async ({
  app,
  files,
  nginx,
  openApp,
}) => {
  const file = await files.random('cut.bin', MiB);
  await app.page.evaluate(() => {
    FileSystemWritableFileStream.prototype.close = () => new Promise(() => (document.body.id = 'closing'));
  });
  await chooseFolder(app);
  await app.add((await nginx()).url(file));
  await app.page.locator('#closing').waitFor();
  const next = await openApp();
  await app.page.close();
  await next.row(file).until('saved');
  expect((await next.folderHashes())['cut.bin']).toBe(file.sha256);
  expect(await next.folderHashes()).not.toHaveProperty(['cut (2).bin']);
});

test('while a picker is open, no tab saves that file to the folder', async ({
  app,
  files,
  nginx,
  openApp,
}) => {
  const server = await nginx();
  const picked = await files.random('picked.bin', KiB);
  await app.add(server.url(picked));
  await app.row().until('complete');
  await app.page.evaluate(() => {
    const pick = showSaveFilePicker;
    window.showSaveFilePicker = async (options) => {
      await new Promise((resolve) => addEventListener('answer', resolve));
      return pick(options);
    };
  });
  await app.row().press('Save');
  await chooseFolder(await openApp());
  const waiting = () =>
    navigator.locks.query().then(({ pending }) => pending?.map(({ name }) => name).join());
  await expect.poll(() => app.page.evaluate(waiting)).toContain('keepbytes-save');
  await app.page.evaluate(() => dispatchEvent(new Event('answer')));
  await app.row().until('saved');
  expect(await app.savedHashes()).toEqual({ [picked.name]: picked.sha256 });
  expect(await app.folderHashes()).toEqual({});
});

test('many files of one name each get their own', async ({ app, nginx }) => {
  const server = await nginx({
    server: 'add_header Content-Disposition "attachment; filename=get.txt"; location / { return 200 $args; }',
  });
  await chooseFolder(app);
  await app.add(server.url('get?[10-29]'));
  await untilAllSaved(app, 20);
  const expected = Array.from({ length: 20 }, (_, index) => sha256(String(10 + index)));
  expect(Object.values(await app.folderHashes()).sort()).toEqual(expected.sort());
  await expect(app.page.getByText(/was saved as “get \(\d+\).txt”/).first()).toBeVisible();
});

test('two tabs save a group once, under its name, as its files finish', async ({
  app,
  files,
  nginx,
  openApp,
}) => {
  const server = await nginx();
  const members = await Promise.all(
    Array.from({ length: 40 }, (_, index) => files.random(`part-${index % 7}/${index}.bin`, 2 * KiB)),
  );
  await chooseFolder(app);
  const other = await openApp();
  await command(app.page, 'addGroup', {
    id: server.url(),
    name: 'owner/repo',
    files: members.map((file) => ({ url: server.url(file), path: file.name })),
  });
  await other.row('owner/repo').until('saved');
  expect(await app.folderHashes()).toEqual(
    Object.fromEntries(members.map((file) => [`owner_repo/${file.name}`, file.sha256])),
  );
  await expect.poll(() => chunkBytes(app.page)).toBe(0);
});
