import { mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { App, expect, KiB, MiB, sha256OfFile, test } from './support';
import { Chromium } from './support/chromium';
import { Desktop } from './support/desktop';
import { chunkBytes } from './support/stored';

test('saves through the real file picker and the real folder picker', async ({
  appHost,
  files,
  nginx,
  own,
}) => {
  const desktop = await own(Desktop.start());
  const chromium = await own(Chromium.launch(desktop.launch));
  const app = await App.open(await chromium.newPage(), appHost.url);
  const server = await nginx();
  const out = path.join(files.root, 'out');
  mkdirSync(out);

  const large = await files.random('large.bin', 9 * MiB);
  await app.add(server.url(large));
  await app.row().until('complete');
  await app.row().press('Save');
  await desktop.pickFile(path.join(out, 'picked.bin'));
  await app.row().until('saved');
  expect(await sha256OfFile(path.join(out, 'picked.bin'))).toBe(large.sha256);

  await desktop.chooseFolder(app, out);
  const [plain, refused] = [await files.random('plain.bin', KiB), await files.random('link.lnk', KiB)];
  await app.add([server.url(plain), server.url(refused)]);
  await expect(app.page.locator('[data-state=saved]')).toHaveCount(3);
  expect(readdirSync(out).sort()).toEqual(['link_lnk', 'picked.bin', 'plain.bin']);
  expect(await sha256OfFile(path.join(out, 'plain.bin'))).toBe(plain.sha256);
  expect(await sha256OfFile(path.join(out, 'link_lnk'))).toBe(refused.sha256);
  await expect.poll(() => chunkBytes(app.page)).toBe(0);

  // The permission lapses with the browser. The desktop has no locale, so it cannot write these names as they are.
  await chromium.relaunch();
  const later = await App.open(await chromium.newPage(), appHost.url);
  const foreign = await files.random('résumé 日本.bin', KiB);
  await later.add(`url,name\n${server.url(foreign)},é/${foreign.name}`);
  await later.row(foreign).until('complete');
  expect(readdirSync(out)).toHaveLength(3);
  await later.button('Allow folder').click();
  await desktop.allowAgain(async () => (await later.row(foreign).state()) === 'saved');
  expect(await sha256OfFile(path.join(out, encodeURI(`é/${foreign.name}`).replace('%20', ' ')))).toBe(
    foreign.sha256,
  );
});
