import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { expect, KiB, MiB } from './support';
import { test as withExtension } from './support/extension';
import { picker } from './support/hosts';
import { command } from './support/inspect';
import { test } from './support/shared-browser';

test('Look inside picks a member of an unfinished ZIP, and saves it unpacked', async ({
  app,
  files,
  nginx,
}) => {
  const big = await files.random('big.bin', 24 * MiB);
  const small = await files.random('small.bin', 100 * KiB);
  const zipped = execFileSync('zip', ['-q', '-n', 'big.bin', '-', 'big.bin', 'small.bin'], {
    cwd: dirname(big.path),
    maxBuffer: 32 * MiB,
  });
  const archive = await files.write('set.zip', zipped);
  await app.add((await nginx({ cors: 'exposed', rate: 256 * KiB })).url(archive));
  await app.row(archive).press('Look inside');
  const { box, start } = picker(app);
  await box('small.bin').check();
  await start();
  await app.row(archive).until('paused');
  await app.button('Save to folder').click();
  await expect(app.page.locator('[data-state=saved]')).toContainText('1 file');
  expect(await app.folderHashes()).toEqual({ 'set/small.bin': small.sha256 });
});

withExtension('the extension unpacks what is picked by itself @long', async ({ extended, files, nginx }) => {
  await files.random('big.bin', 2 * MiB);
  const small = await files.random('data/small.bin', 100 * KiB);
  const zipped = execFileSync('zip', ['-qr', '-', 'big.bin', 'data'], {
    cwd: files.root,
    maxBuffer: 4 * MiB,
  });
  const archive = await files.write('set.zip', zipped);
  const app = await extended.openApp();
  await command(app.page, 'add', { files: [{ url: (await nginx()).url(archive) }], paused: true });
  await app.row(archive).press('Look inside');
  await picker(app).box('data/small.bin').check();
  await picker(app).start();
  await expect(app.page.locator('[data-state=saved]')).toContainText('1 file');
  await extended.untilOnDisk({ 'set/data/small.bin': small });
});
