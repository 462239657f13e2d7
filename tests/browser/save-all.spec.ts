import { readFileSync } from 'node:fs';
import { csvParse } from 'd3-dsv';
import { hashesOf, startHub } from '../servers/hugging-face';
import { expect, KiB, seededBytes, sha256, type App } from './support';
import { picker, RELAY_TO_LOOPBACK, setEndpoints } from './support/hosts';
import { command } from './support/inspect';
import { putInFolder, testedEntries } from './support/saved-files';
import { chooseFolder } from './support/settings';
import { test } from './support/shared-browser';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

async function exported(app: App, button: string) {
  const [download] = await Promise.all([app.page.waitForEvent('download'), app.more(button)]);
  return download.path();
}

test('a list is saved at once, and its results account for every file', async ({ app, files, nginx }) => {
  const server = await nginx();
  const good = await Promise.all(['a.bin', 'b.bin', '=sum.bin'].map((name) => files.random(name, KiB)));
  const wrong = await files.random('wrong.bin', KiB);
  const expected = sha256('something else');
  await putInFolder(app.page, 'b.bin', 'mine');
  await app.add(good.map((file) => `${server.url(file)}?token=hush`));
  await expect(app.page.locator('[data-state=complete]')).toHaveCount(3);
  await app.add(server.url(wrong), { checksum: expected });
  await app.row(wrong).until('blocked');
  await expect(app.button('Choose a folder for them')).toBeVisible();

  await app.more('Save all');
  await app.button('Save to folder').click();
  await expect(app.page.getByText('Saved 3 files. Left out: 1 failed or unfinished file.')).toBeVisible();
  const saved = { 'a.bin': good[0]!.sha256, 'b (2).bin': good[1]!.sha256, '=sum.bin': good[2]!.sha256 };
  expect(await app.folderHashes()).toEqual({ ...saved, 'b.bin': sha256('mine') });
  await expect(app.row('b.bin').item).toContainText('Saved as “b (2).bin” in “folder”');
  await app.row(wrong).press('Save anyway');
  await expect(app.page.getByText('wrong.bin was saved as it is')).toBeVisible();

  const sums = Object.entries(saved).map(([path, hash]) => `${hash}  ${path}\n`);
  expect(readFileSync(await exported(app, 'SHA256SUMS'), 'utf8')).toBe(sums.join(''));
  const csv = readFileSync(await exported(app, 'Export results'), 'utf8');
  expect(csv).not.toContain('hush');
  expect([...csvParse(csv.slice(1))]).toMatchObject([
    {
      'saved path': 'folder/a.bin',
      size: '1024',
      state: 'saved',
      proof: 'consistent',
      hash: `sha256:${good[0]!.sha256}`,
    },
    { 'saved path': 'folder/b (2).bin' },
    { 'saved path': 'folder/=sum.bin', file: "'=sum.bin" },
    {
      link: server.url(wrong),
      state: 'blocked',
      proof: '',
      hash: `sha256:${expected}`,
      cause: expect.stringContaining('checksum'),
    },
  ]);

  await app.page.evaluate(() => {
    navigator.clipboard.writeText = async (text) => void (document.body.dataset.copied = text);
  });
  await app.row(wrong).item.getByRole('checkbox').check();
  await app.more('Copy links');
  await expect(app.page.locator('body')).toHaveAttribute('data-copied', server.url(wrong));

  await app.row(wrong).remove();
  await app.page
    .getByLabel('Import')
    .first()
    .setInputFiles((await files.write('results.csv', csv)).path);
  await expect(app.row(wrong).item).toContainText(expected);
  await expect(app.rows).toHaveCount(4);
});

test('names and checksum files that come after their links are used, or said not to be', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const [single, member] = [await files.random('a.bin', KiB), await files.random('b.bin', KiB)];
  const name = (path: string) => app.add(`url,name\n${server.url(single)},${path}`);
  await app.add(server.url(single));
  await app.row(single).until('complete');
  await command(app.page, 'addGroup', {
    id: server.url(),
    name: 'set',
    files: [{ url: server.url(member), path: 'in/b.bin' }],
  });
  await app.add(`${single.sha256}  first.bin`);
  await expect(app.page.getByText('Not covered')).toContainText('no checksum: a.bin, set/in/b.bin.');

  await name('runs/first.bin');
  await expect(app.row('first.bin').item).toHaveAttribute('data-proof', 'verified');
  await name('second.bin');
  await expect(app.page.getByText('now gives: second.bin.')).toBeVisible();
  await chooseFolder(app);
  await app.row('first.bin').until('saved');
  await app.row('set').until('saved');
  expect(await app.folderHashes()).toEqual({
    'runs/first.bin': single.sha256,
    'second.bin': single.sha256,
    'set/in/b.bin': member.sha256,
  });
  await name('third.bin');
  await expect(app.page.getByText('were not used: third.bin.')).toBeVisible();
});

test('without pickers, Save all is one tap and one ZIP', async ({ app, files, nginx }) => {
  await app.page.addInitScript(() => {
    Object.assign(window, { showSaveFilePicker: undefined, showDirectoryPicker: undefined });
  });
  await app.page.reload();
  const server = await nginx();
  const [single, member] = [await files.random('a.bin', KiB), await files.random('b.bin', KiB)];
  await app.add(server.url(single));
  await app.row(single).until('complete');
  await command(app.page, 'addGroup', {
    id: server.url(),
    name: 'set',
    files: [{ url: server.url(member), path: 'in/b.bin' }],
  });
  await expect(app.page.locator('[data-state=complete]')).toHaveCount(2);
  expect(testedEntries(await exported(app, 'Save all'))).toEqual(['a.bin', 'set/in/b.bin']);
  await expect(app.row('set').item).toContainText(
    'Handed to the browser’s downloads as “keepbytes-files.zip”',
  );
});

test('a model’s folder is its own, is updated in place, and is compared with the list', async ({
  app,
  own,
}) => {
  const first = {
    'config.json': '{}',
    'README.md': 'one',
    'old.txt': 'old',
    'model.bin': seededBytes(20_000),
  };
  const second = {
    'config.json': '{"v":2}',
    'README.md': 'two',
    'new.txt': 'new',
    'model.bin': first['model.bin'],
  };
  const under = (folder: string, repo: typeof first | typeof second) =>
    Object.fromEntries(Object.entries(hashesOf(repo)).map(([path, hash]) => [`${folder}/${path}`, hash]));
  const hub = await own(startHub(first));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await chooseFolder(app);
  // A FAT drive rounds a file's time, and a network drive has its own clock.
  await app.page.clock.setSystemTime(Date.now() + 5000);
  const row = app.row('acme/tiny');
  await app.add('hf://acme/tiny');
  await picker(app).start();
  await row.until('saved');
  await expect(row.item).toContainText('Saved in “folder/acme_tiny”');

  hub.commit(second);
  hub.takeFetched();
  await putInFolder(app.page, 'acme_tiny/README.md', 'my notes');
  await app.add('hf://acme/tiny');
  for (const words of ['1 new: new.txt', '2 changed: ', '1 gone: old.txt'])
    await expect(picker(app).dialog).toContainText(words);
  await picker(app).start();
  await expect(row.item).toContainText('acme_tiny/README.md, which KeepBytes did not write');
  await row.until('complete');
  await expect
    .poll(() => app.folderHashes().catch(() => ({})))
    .toMatchObject({
      'acme_tiny/README.md': sha256('my notes'),
      'acme_tiny/config.json': sha256(second['config.json']),
    });
  await row.press('Replace');
  await row.until('saved');
  expect(await app.folderHashes()).toEqual(under('acme_tiny', second));
  expect(hub.takeFetched()).not.toContain('model.bin');
  await expect(app.rows).toHaveCount(1);
  await expect(row.item).not.toContainText('does not match');

  await putInFolder(app.page, 'acme_tiny/config.json', 'edited');
  await putInFolder(app.page, 'acme_tiny/stray', '');
  await app.page.reload();
  await expect(row.item).toContainText('It has other bytes in config.json. It also holds stray.');

  const files = [{ url: `${hub.origin}/datasets/acme/words/resolve/main/new.txt`, path: 'new.txt' }];
  await command(app.page, 'addGroup', { id: 'https://elsewhere.example/tiny', name: 'acme/tiny', files });
  await expect(app.page.getByText('Saved in “folder/acme_tiny (2)”')).toBeVisible();
});

test('Download again fetches a whole collection, and replaces no file that was edited @long', async ({
  app,
  own,
}) => {
  const repo = { 'README.md': 'one', 'model.bin': seededBytes(20_000) };
  const hub = await own(startHub(repo));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await chooseFolder(app);
  const row = app.row('acme/tiny');
  await app.add('hf://acme/tiny');
  await picker(app).start();
  await row.until('saved');
  hub.takeFetched();
  await putInFolder(app.page, 'acme_tiny/README.md', 'my notes');
  await row.press('Download again');
  await expect(row.item).toContainText('acme_tiny/README.md, which KeepBytes did not write');
  await expect
    .poll(() => app.folderHashes().catch(() => ({})))
    .toEqual({
      'acme_tiny/README.md': sha256('my notes'),
      'acme_tiny/model.bin': sha256(repo['model.bin']),
    });
  await row.press('Replace');
  await row.until('saved');
  expect(hub.takeFetched()).toContain('model.bin');
  expect(await app.folderHashes()).toMatchObject({ 'acme_tiny/README.md': sha256('one') });
});

test('updates replace without asking after a reload in the middle of one, or where a file and a folder trade names', async ({
  app,
  own,
}) => {
  const versions: Record<string, string>[] = [
    { 'a.txt': '0' },
    { 'a.txt': '1', 'b.txt': '1', docs: 'file', 'data/in/x.txt': 'x' },
    { 'a.txt': '2', 'docs/index.txt': 'folder', data: 'file' },
  ];
  const hub = await own(startHub(versions[0]!));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await chooseFolder(app);
  const row = app.row('acme/tiny');
  const take = async () => {
    await app.add('hf://acme/tiny');
    await picker(app).start();
  };
  const untilItHolds = async (version: Record<string, string>) => {
    const hashes = Object.entries(hashesOf(version)).map(([path, hash]) => [`acme_tiny/${path}`, hash]);
    await expect.poll(() => app.folderHashes().catch(() => ({}))).toEqual(Object.fromEntries(hashes));
    await row.until('saved');
  };
  await take();
  await untilItHolds(versions[0]!);

  // The files reach the disk, and the page never hears of it.
  await app.page.evaluate(() => {
    const { close } = FileSystemWritableFileStream.prototype;
    FileSystemWritableFileStream.prototype.close = function () {
      return close.call(this).then(() => new Promise(() => (document.body.id = 'closed')));
    };
  });
  hub.commit(versions[1]!);
  await take();
  await app.page.locator('#closed').waitFor();
  app.page.on('dialog', (warning) => warning.accept());
  await app.page.reload();
  await untilItHolds(versions[1]!);

  hub.commit(versions[2]!);
  await take();
  await app.confirm('Drop them');
  await untilItHolds(versions[2]!);
});
