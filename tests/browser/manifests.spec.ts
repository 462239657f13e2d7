import { expect, KiB, sha256 } from './support';
import { storedDownloads } from './support/inspect';
import { chooseFolder } from './support/settings';
import { test } from './support/shared-browser';

test('a manifest gives names, paths and hashes, and every bad row its cause', async ({
  app,
  files,
  nginx,
}) => {
  const names = ['a.bin', 'b.bin', 'c.bin', '2023/data.bin', '2024/data.bin'];
  const [a, b, c, older, newer] = await Promise.all(names.map((name, seed) => files.random(name, KiB, seed)));
  const server = await nginx();
  await chooseFolder(app);
  const rows = [
    ['Survey of 2026'],
    ['id', 'file', 'url', 'sha256'],
    ['1', 'one/Report é.bin', server.url(a), a.sha256],
    ['2', 'two/Report é.bin', server.url(a), a.sha256],
    ['3', 'corrupt.bin', server.url(b), sha256('other')],
    ['4', '', server.url(older), older.sha256],
    ['5', '', server.url(newer), newer.sha256],
    ...[1, 2, 3, 4, 5].map((cut) => ['6', `cut${cut}.bin`, server.url(c), c.sha256.slice(cut)]),
  ];
  const buffer = Buffer.from(rows.map((row) => row.join(';')).join('\r\n'));
  await app.page
    .getByLabel('Import', { exact: true })
    .setInputFiles({ name: 'list.csv', mimeType: 'text/csv', buffer });
  await expect(app.page.getByText(/Added 4 downloads.*not used: “id”.*“file” as name/)).toBeVisible();
  await expect(app.page.getByText('is not a whole SHA256 value')).toHaveCount(5);
  await app.row('corrupt.bin').until('blocked');
  await expect
    .poll(() => app.folderHashes().catch(() => ({})))
    .toEqual({
      'one/Report é.bin': a.sha256,
      'two/Report é.bin': a.sha256,
      [older.name]: older.sha256,
      [newer.name]: newer.sha256,
    });

  await app.add(['url,sha256,unpacked_sha256', `${server.url(c)},${sha256('other')},${c.sha256}`]);
  await expect(app.page.getByText('could be the checksum')).toBeVisible();
  await expect(app.rows).toHaveCount(4);
  await app.page.getByRole('combobox', { name: 'sha256', exact: true }).selectOption('unused');
  await app.button('Use these columns').click();
  await expect(app.row(c).item).toHaveAttribute('data-proof', 'verified');
  await expect(app.links).toHaveValue('');
});

test('options name, place and hold a download, and a saved link can be fetched again', async ({
  app,
  files,
  nginx,
}) => {
  const file = await files.random('plain.bin', KiB);
  const server = await nginx({ server: 'if ($http_x_key != 42) { return 403; }' });
  await chooseFolder(app);
  await app.button('Options').click();
  for (const [name, value] of Object.entries({
    Name: 'mine.bin',
    Subfolder: '../sub/',
    Headers: 'X-Key: 42',
  }))
    await app.page.getByRole('textbox', { name, exact: true }).fill(value);
  await app.page.getByLabel('Add paused').check();
  await app.add(server.url(file));
  const row = app.row('mine.bin');
  await row.until('paused');
  expect(server.requests()).toEqual([]);
  await row.press('Resume');
  await row.until('saved');
  expect(await app.folderHashes()).toEqual({ 'sub/mine.bin': file.sha256 });

  await app.add(server.url(file));
  await app.button('Fetch again').click();
  await expect.poll(async () => (await storedDownloads(app.page))[0]?.generation).toBe(1);
  await row.until('saved');
});

test('exported results retry their failures, also where a link was masked', async ({ app, files, nginx }) => {
  const server = await nginx();
  await app.add(`${server.url('late.bin')}?subscription-key=hush`);
  await app.row('late.bin').until('blocked');
  const [late, other] = await Promise.all(['late.bin', 'other.bin'].map((name) => files.random(name, KiB)));
  await app.add([
    'link,saved path,size,state,proof,hash,cause',
    `${server.url(late)}?subscription-key=***,late.bin,,blocked,,,Not found`,
    `${server.url(other)},'=other.bin,,blocked,,sha256:${other.sha256},Not found`,
    `${server.url('done.bin')},done.bin,5,saved,verified,,`,
    `${server.url('theirs.bin')}?token=***,theirs.bin,,blocked,,,Not found`,
  ]);
  expect(await app.row(late).save()).toBe(late.sha256);
  await expect(app.row('=other.bin').item).toHaveAttribute('data-proof', 'verified');
  await expect(app.page.getByRole('alert')).toContainText(/theirs.bin.*was masked/s);
  await expect(app.rows).toHaveCount(2);
});

test('a listed size that the server does not have is named as the cause', async ({ app, files, nginx }) => {
  const file = await files.random('a.bin', 300 * KiB);
  await app.add(['url,size', `${(await nginx()).url(file)},300`]);
  await expect(app.row(file).item).toContainText('Its list gives a size of 300 bytes');
  await app.row(file).press('Start over');
  expect(await app.row(file).save()).toBe(file.sha256);
});
