// The extension saves a large file while it arrives, as one of the browser's own downloads.
import type { Page } from '@playwright/test';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { honest, withoutRanges, page } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { startFaultServer } from '../servers/faults-server';
import { expect, KiB, MiB, sha256 } from './support';
import { Desktop } from './support/desktop';
import { hashesIn, partialSizesIn, untilWriting } from './support/download-folder';
import { clickLink, ExtendedChromium, test } from './support/extension';
import { command, storedChunks, storedDownloads } from './support/inspect';

const bytes = noise(12 * MiB);
const file = { sha256: sha256(bytes) };
const SLOW = { bytesPerSecond: 64 * KiB };
const FAST = 64 * MiB;

async function listed(tab: Page) {
  const items = await tab.evaluate(() => chrome.downloads.search({ orderBy: ['startTime'] }));
  return items.map(({ url, state }) => `${new URL(url).protocol} ${state}`);
}

test('a take-over shows in the browser’s list, a mismatch leaves nothing, and a Cancel holds', async ({
  extended,
  own,
}) => {
  const server = await own(startFaultServer(honest(bytes), SLOW));
  const app = await extended.openApp();
  const url = `${server.origin}/clicked.bin`;
  const site = await own(startFaultServer(() => page(200)));
  await clickLink(await extended.open(site.origin), url);
  await expect.poll(() => listed(app.page)).toEqual(['chrome-extension: in_progress']);
  await untilWriting(extended.downloads);
  server.bytesPerSecond = FAST;
  await extended.untilOnDisk({ 'clicked.bin': file });
  await app.row('clicked.bin').until('saved');
  await expect.poll(() => storedChunks(app.page, url)).toEqual([]);

  server.bytesPerSecond = SLOW.bytesPerSecond;
  await app.add(`${server.origin}/wrong.bin`, { checksum: sha256(Buffer.from('other')) });
  await untilWriting(extended.downloads);
  server.bytesPerSecond = FAST;
  await app.row('wrong.bin').until('blocked');
  await expect.poll(() => readdirSync(extended.downloads)).toEqual(['clicked.bin']);
  await expect.poll(() => listed(app.page)).toEqual(['chrome-extension: complete']);

  server.bytesPerSecond = SLOW.bytesPerSecond;
  await command(app.page, 'add', { files: [{ url: `${server.origin}/cancelled.bin`, folder: 'a/b' }] });
  await untilWriting(extended.downloads);
  await app.page.evaluate(async () =>
    chrome.downloads.cancel((await chrome.downloads.search({ state: 'in_progress' }))[0]!.id),
  );
  const row = app.row('cancelled.bin');
  await row.until('paused');
  server.bytesPerSecond = FAST;
  expect(Object.keys(extended.hashes())).toEqual(['clicked.bin']);
  await row.press('Resume');
  await extended.untilOnDisk({ 'clicked.bin': file, 'a/b/cancelled.bin': file });
});

test('after a Cancel in the browser’s list, a file without ranges is fetched and waits', async ({
  extended,
  own,
}) => {
  const server = await own(startFaultServer(withoutRanges(bytes), SLOW));
  const app = await extended.openApp();
  await app.add(`${server.origin}/whole.bin`);
  await untilWriting(extended.downloads);
  await app.page.evaluate(async () => chrome.downloads.cancel((await chrome.downloads.search({}))[0]!.id));
  await expect.poll(async () => (await storedDownloads(app.page))[0]!.given.saveWhenDone).toBe('cancelled');
  server.bytesPerSecond = FAST;
  await expect(app.row().item).toContainText('the save was cancelled');
  expect(extended.hashes()).toEqual({});
  await app.row().press('Resume');
  await extended.untilOnDisk({ 'whole.bin': file });
});

test('Pause in the browser’s list pauses the download, and either Resume goes on', async ({
  extended,
  own,
}) => {
  const server = await own(startFaultServer(honest(bytes), SLOW));
  const app = await extended.openApp();
  await app.add(`${server.origin}/paused.bin`);
  await untilWriting(extended.downloads);
  const press = (button: 'pause' | 'resume') =>
    app.page.evaluate(
      async (button) => chrome.downloads[button]((await chrome.downloads.search({}))[0]!.id),
      button,
    );
  await press('pause');
  await app.row().until('paused');
  await press('resume');
  await app.row().until('running');
  await press('pause');
  await app.row().until('paused');
  server.bytesPerSecond = FAST;
  await app.row().press('Resume');
  await extended.untilOnDisk({ 'paused.bin': file });
});

test('after a crash a file and a collection begin again, in their subfolder, and leave no partial file @long', async ({
  extended,
  own,
}) => {
  const server = await own(startFaultServer(honest(bytes), SLOW));
  const names = ['one.bin', 'two.bin', 'three.bin'];
  const files = names.map((name) => ({ url: `${server.origin}/${name}`, folder: 'sub' }));
  const tab = (await extended.openApp()).page;
  await command(tab, 'add', { files: files.slice(0, 1) });
  const members = files.slice(1).map(({ url }, index) => ({ url, path: names[index + 1] }));
  await command(tab, 'addGroup', { id: server.origin, name: 'sub', files: members });
  await expect.poll(() => partialSizesIn(extended.downloads).filter(Boolean)).toHaveLength(3);
  await extended.bare.kill();
  await extended.relaunch();
  const app = await extended.openApp();
  server.bytesPerSecond = FAST;
  await extended.untilOnDisk(Object.fromEntries(names.map((name) => [`sub/${name}`, file])));
  await expect.poll(() => listed(app.page)).toEqual(names.map(() => 'chrome-extension: complete'));
  await expect.poll(() => partialSizesIn(extended.downloads)).toEqual([]);
});

test('where the browser asks where to save, it asks once, and the file goes there @long', async ({
  files,
  own,
}) => {
  const server = await own(startFaultServer(honest(bytes), SLOW));
  const desktop = await own(Desktop.start());
  const extended = await own(ExtendedChromium.launch({ asksOn: desktop }));
  const app = await extended.openApp();
  await app.add(`${server.origin}/asked.bin`);
  await desktop.saveDownload(path.join(files.root, 'chosen.bin'));
  await untilWriting(files.root);
  server.bytesPerSecond = FAST;
  await app.row().until('saved');
  expect(hashesIn(files.root)).toEqual({ 'chosen.bin': file.sha256 });
  expect(extended.hashes()).toEqual({});
});
