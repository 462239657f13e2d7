import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { csvParse } from 'd3-dsv';
import { program } from '../servers/programs';
import { expect, KiB, MiB, sha256OfFile } from './support';
import { test } from './support/shared-browser';
import { copyOut } from './support/saved-files';
import { chooseFolder, inSettings } from './support/settings';

test('curl -C - finishes an exported partial file', async ({ app, files, link, nginx }) => {
  const file = await files.random('disk.img', 64 * MiB);
  const server = await nginx();
  await app.add((await link(server, { totalRate: 3 * MiB })).url(file));
  await app.row().untilStored(4 * MiB);
  await app.row().press('Pause');
  await app.row().until('paused');
  await app.row().press('Details');
  await app.row().press('Export partial file');
  const partial = await copyOut(app.page, 'disk.img.part', path.join(files.root, 'copy.part'));
  await app.row().until('paused');
  expect(Object.keys(await app.savedHashes())).toEqual(['disk.img.part']);

  const { size } = statSync(partial);
  execFileSync(program('curl'), ['-sf', '--noproxy', '*', '-C', '-', '-o', partial, server.url(file)]);
  expect(await sha256OfFile(partial)).toBe(file.sha256);
  await expect
    .poll(() => server.requests().at(-1))
    .toMatchObject({ range: { start: size }, sent: file.size - size });
});

test('the queue is exported without secrets, and imports again', async ({ app, files, nginx }) => {
  const [server, mirror] = [await nginx(), await nginx()];
  const [one, two] = [await files.random('one [1-2].bin', KiB), await files.random('two.bin', KiB)];
  const list = [
    `${server.url(one)}?id=7&X-Amz-Signature=hush1&passkey=hush5\t${mirror.url(one)}?token=hush2`,
    '  dir=sub',
    `  checksum=sha-256=${one.sha256}`,
    '  header=Authorization: Bearer hush3',
    `${server.url(two).replace('//', '//user:hush4@')}?exp=run7`,
  ];
  await app.add(list);
  await app.row(one).until('complete');
  await app.row(two).until('complete');
  const exporting = app.page.waitForEvent('download');
  await inSettings(app, () => app.button('Export queue').click());
  const exported = await (await exporting).path();
  const text = readFileSync(exported, 'utf8');
  expect(text).toContain('two.bin?exp=run7');
  expect(text).not.toMatch(/hush|user|authorization/i);
  expect(text).toContain(`${server.url(one)}?id=7\t${mirror.url(one)}\n`);

  await app.page.getByLabel('Select all').check();
  await app.page.getByRole('group', { name: 'Selected' }).getByRole('button', { name: 'Remove' }).click();
  await app.page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
  await expect(app.rows).toHaveCount(0);
  await chooseFolder(app);
  await app.page.getByLabel('Import').setInputFiles(exported);
  await app.row(one).until('saved');
  await app.row(two).until('saved');
  expect(await app.row(one).proof()).toBe('verified');
  expect(await app.folderHashes()).toEqual({ [`sub/${one.name}`]: one.sha256, [two.name]: two.sha256 });
});

test('results have a line for each link that was given, also after a reload', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const [one, two] = [await files.random('one.bin', KiB), await files.random('two.bin', KiB)];
  const [first, gone] = [`${server.url(one)}?article=10234`, server.url('gone.bin')];
  const given = [first, 'http//h.test/a.bin', gone, 'htp://h.test/b.bin', first];
  await app.add(given);
  await app.row('gone.bin').until('blocked');
  await app.row('gone.bin').press('Replace link');
  await app.page.getByLabel('New link').fill(server.url(two));
  await app.button('Continue').click();
  await expect(app.page.locator('[data-state=complete]')).toHaveCount(2);
  await app.page.reload();
  const exporting = app.page.waitForEvent('download');
  await app.more('Export results');
  const lines = csvParse(readFileSync(await (await exporting).path(), 'utf8').slice(1));
  expect(lines.map(({ link }) => link)).toEqual(given);
  expect(lines.map(({ state }) => state)).toEqual([
    'complete',
    'not added',
    'complete',
    'not added',
    'complete',
  ]);
  expect(lines[2]!.cause).toContain(server.url(two));
});
