import { expect, KiB, sha256 } from './support';
import { storedDownloads } from './support/inspect';
import { chooseFolder } from './support/settings';
import { test } from './support/shared-browser';

const importText = (app, name: string, text: string) =>
  app.page
    .getByLabel('Import', { exact: true })
    .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

test('an imported checksum outlasts a reload, and finds its file under any link', async ({
  app,
  files,
  nginx,
}) => {
  const names = ['plain.bin', 'header.bin', 'target.bin', 'partial.bin', 'good.bin', 'unlisted.bin'];
  const [plain, header, target, partial, good, unlisted] = await Promise.all(
    names.map((name) => files.random(name, 40 * KiB)),
  );
  const server = await nginx();
  const disguised = await nginx({
    server: `rewrite ^/get$ /header.bin; rewrite ^/latest$ /target.bin redirect;
      if ($arg_id) { set $named 'attachment; filename="header.bin"'; } add_header Content-Disposition $named;`,
  });
  const wrong = [plain, header, target, partial].map(({ name }) => `${sha256(name)}  ${name}\n`).join('');
  await importText(app, 'SHA256SUMS', `${wrong}${good.sha256}  good.bin\n`);
  await expect(app.page.getByText('get their checksums from SHA256SUMS')).toBeVisible();
  await app.page.reload();

  await app.add([
    server.url(plain),
    disguised.url('get') + '?id=2',
    disguised.url('latest'),
    server.url(good),
    server.url(unlisted),
  ]);
  await expect(app.page.getByText('Added 5 downloads.')).toBeVisible();
  await app.button('Options').click();
  await app.page.getByLabel('Continue from file').setInputFiles(partial.path);
  await app.add(server.url(partial));
  for (const file of [plain, header, target, partial]) {
    await app.row(file).until('blocked');
    await expect(app.row(file).item).toContainText('The checksum is from SHA256SUMS');
  }
  await expect(app.row(good).item).toHaveAttribute('data-proof', 'verified');
  const lists = app.page.getByText('Not covered');
  await expect(lists).toContainText('no checksum: unlisted.bin.');

  await app.row(plain).startOver();
  await expect
    .poll(async () => (await storedDownloads(app.page)).find(({ name }) => name === plain.name))
    .toMatchObject({ generation: 1, state: 'blocked' });
  await app.row(plain).press('Forget this checksum');
  await expect(app.row(plain).item).toHaveAttribute('data-proof', 'consistent');
  expect(await app.row(header).item.getAttribute('data-state')).toBe('blocked');
  await app.button('Forget SHA256SUMS').click();
  await expect(app.row(header).item).toHaveAttribute('data-proof', 'consistent');
  await expect(app.row(good).item).toHaveAttribute('data-proof', 'verified');
  await expect(lists).toBeHidden();
});

test('a checksum counts in a link, from a linked file, and after the save', async ({ app, files, nginx }) => {
  const names = ['early.bin', 'late.bin', 'fragment.bin', 'target.bin'];
  const [early, late, fragment, target] = await Promise.all(names.map((name) => files.random(name, KiB)));
  const server = await nginx({ server: 'rewrite ^/latest$ /target.bin redirect;' });
  await chooseFolder(app);
  await app.add([server.url(early), server.url(late), `${server.url(fragment)}#sha256=${sha256('other')}`]);
  await app.row(fragment).until('blocked');
  for (const file of [early, late]) await app.row(file).until('saved');

  const sums = await files.write(
    'SUMS',
    `${early.sha256}  early.bin\n${sha256('x')}  late.bin\n${sha256('y')}  target.bin\n`,
  );
  await app.add(server.url('latest'), { checksum: server.url(sums) });
  await app.row(target).until('blocked');
  await expect(app.row(early).item).toHaveAttribute('data-proof', 'verified');
  await expect(app.row(late).item).toContainText('The saved file does not match');
  expect(Object.keys(await app.folderHashes()).sort()).toEqual(['early.bin', 'late.bin']);
});

test('a checksum file that was linked for one link is kept for later ones', async ({ app, files, nginx }) => {
  const [first, later] = await Promise.all(['first.bin', 'later.bin'].map((name) => files.random(name, KiB)));
  const sums = await files.write('listed', `${first.sha256}  first.bin\n${later.sha256}  later.bin\n`);
  const server = await nginx();
  await app.add(server.url(first), { checksum: server.url(sums) });
  await app.row(first).until('complete');
  await app.add(server.url(later));
  await expect(app.row(later).item).toHaveAttribute('data-proof', 'verified');
});
