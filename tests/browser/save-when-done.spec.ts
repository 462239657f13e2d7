// The web app's side. `long/save-when-done.spec.ts` shows that it outlasts every tab.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { builtApp } from '../servers/app';
import { honest, page as errorPage, NEW_VERSION } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { startFaultServer } from '../servers/faults-server';
import { program } from '../servers/programs';
import { decoded, makeStream } from '../servers/streams';
import { expect, KiB, MiB, seededBytes, sha256, sha256OfFile, type App } from './support';
import { hashesIn, partialSizesIn, untilOnDisk, untilWriting } from './support/download-folder';
import { alterChunk, command, keepRelayLocal } from './support/inspect';
import { savingChromium } from './support/saving-chromium';
import { test } from './support/shared-browser';

const file = noise(12 * MiB);
const SLOW = { bytesPerSecond: 64 * KiB };
const FAST = 64 * MiB;
const nextDownload = (app: App) => app.page.waitForEvent('download');

async function saveWhenDone(app: App, url: string, checksum?: string) {
  await app.add(url, { checksum });
  const row = app.row(decodeURIComponent(url.split('/').at(-1)!));
  await row.untilStored(1);
  const [download] = await Promise.all([nextDownload(app), row.press('Save when done')]);
  return { row, download };
}

test('the file arrives through a pause, its bytes stay, and its address serves nothing more', async ({
  app,
  own,
}) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  const { row, download } = await saveWhenDone(app, `${server.origin}/b%C3%BCcher.bin`, sha256(file));
  expect(download.suggestedFilename()).toBe('bücher.bin');
  const statusOf = (url: string) => app.page.evaluate(async (url) => (await fetch(url)).status, url);
  expect(await statusOf(download.url())).toBe(204);
  await row.press('Pause');
  await row.until('paused');
  server.bytesPerSecond = FAST;
  await row.press('Resume');
  expect(await sha256OfFile(await download.path())).toBe(sha256(file));
  await row.until('saved');
  expect(await row.proof()).toBe('verified');
  await server.close();
  await expect(row.item).toContainText('Handed to');
  await row.press('Save');
  await expect(row.item).not.toContainText('Handed to');
  await row.until('saved');
  expect(await app.savedHashes()).toEqual({ 'bücher.bin': sha256(file) });
});

test('Rename ends the save, and begins it again under the new name @long', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  const { row, download } = await saveWhenDone(app, `${server.origin}/old.bin`);
  await row.button('Details').click();
  await app.button('Rename').click();
  await app.page.keyboard.type('new');
  const [again] = await Promise.all([nextDownload(app), app.page.keyboard.press('Enter')]);
  server.bytesPerSecond = FAST;
  expect(await download.failure()).not.toBeNull();
  expect(again.suggestedFilename()).toBe('new.bin');
  expect(await sha256OfFile(await again.path())).toBe(sha256(file));
});

test('a mismatch or a changed file fails the save, and Start over begins another', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  const wrong = await saveWhenDone(app, `${server.origin}/wrong.bin`, sha256(Buffer.from('other')));
  server.bytesPerSecond = FAST;
  expect(await wrong.download.failure()).not.toBeNull();
  await wrong.row.until('blocked');

  server.bytesPerSecond = SLOW.bytesPerSecond;
  const changed = await saveWhenDone(app, `${server.origin}/changed.bin`);
  const newer = seededBytes(file.length, 'newer');
  await changed.row.press('Pause');
  await changed.row.until('paused');
  Object.assign(server, { behaviour: honest(newer, NEW_VERSION), bytesPerSecond: FAST });
  await changed.row.press('Resume');
  expect(await changed.download.failure()).not.toBeNull();
  const [again] = await Promise.all([nextDownload(app), changed.row.startOver()]);
  expect(await sha256OfFile(await again.path())).toBe(sha256(newer));
});

test('the switch saves large files; a stopped worker begins again, and a Cancel waits to be asked', async ({
  app,
  chromium,
  own,
}) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  await app.button('Settings').click();
  await app.page.getByRole('checkbox', { name: 'Save large files when done' }).check();
  await app.page.keyboard.press('Escape');
  const [first] = await Promise.all([nextDownload(app), app.add(`${server.origin}/large.bin`)]);
  const [second] = await Promise.all([nextDownload(app), chromium.stopWorkers()]);
  expect(await first.failure()).not.toBeNull();
  await second.cancel();
  await expect(app.row().item).not.toContainText('Saves to');
  const [third] = await Promise.all([nextDownload(app), app.row().press('Save when done')]);
  await third.cancel();
  await expect(app.row().item).not.toContainText('Saves to');
  let more = 0;
  app.page.on('download', () => more++);
  server.bytesPerSecond = FAST;
  expect(await app.row().save()).toBe(sha256(file));
  expect(more).toBe(0);
});

test('a damaged chunk is fetched again, and only the right file is saved @long', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  const url = `${server.origin}/damaged.bin`;
  await app.add(url);
  await app.row().untilStored(1);
  await app.row().press('Pause');
  await app.row().until('paused');
  await alterChunk(app.page, url, 0);
  const saved: string[] = [];
  app.page.on(
    'download',
    async (one) => (await one.failure()) ?? saved.push(await sha256OfFile(await one.path())),
  );
  await app.row().press('Save when done');
  server.bytesPerSecond = FAST;
  await app.row().press('Resume');
  await expect.poll(() => saved).toEqual([sha256(file)]);
});

test('a real folder gets no page and no wrong file, and the right one after a crash @long', async ({
  appHost,
  own,
}) => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg"><script>parent.document.title = "ran"</script></svg>';
  const page = Buffer.from(svg.padEnd(4 * MiB));
  const pages = await own(startFaultServer(honest(page, { 'content-type': 'image/svg+xml' }), SLOW));
  const server = await own(startFaultServer(honest(file), SLOW));
  const { bare, downloads } = await own(savingChromium());
  await bare.withApp(appHost.url, async (app) => {
    await keepRelayLocal(app.page);
    await app.add(`${server.origin}/wrong.bin`, { checksum: sha256(page) });
    await app.row().untilStored(1);
    await app.row().press('Save when done');
    await untilWriting(downloads);
    server.bytesPerSecond = FAST;
    await app.row().until('blocked');
    await expect.poll(() => readdirSync(downloads)).toEqual([]);

    await app.add(`${pages.origin}/page.svg`, { checksum: sha256(page) });
    await app.row('page.svg').untilStored(1);
    await app.row('page.svg').press('Save when done');
    await untilWriting(downloads);
    expect(await app.page.title()).not.toBe('ran');
  });
  await bare.kill();
  expect(hashesIn(downloads)).toEqual({});
  pages.bytesPerSecond = FAST;
  await bare.start();
  await bare.withApp(appHost.url, (app) => app.row('page.svg').until('saved'));
  await expect.poll(() => Object.values(hashesIn(downloads))).toEqual([sha256(page)]);
});

test('queued files get their server’s name and fall under the switch, and all arrive with no tab @long', async ({
  appHost,
  own,
}) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  const naming = await own(
    startFaultServer(honest(file, { 'content-disposition': 'attachment; filename="real.iso"' }), SLOW),
  );
  const { bare, downloads } = await own(savingChromium({ allowsSeveral: true }));
  await bare.withApp(appHost.url, async (app) => {
    await keepRelayLocal(app.page);
    await command(app.page, 'changeSettings', { changes: { downloadsAtOnce: 1 } });
    for (const url of [`${server.origin}/1.bin`, `${server.origin}/2.bin`, `${naming.origin}/get?id=7`])
      await command(app.page, 'add', { files: [{ url }] });
    await app.row('1.bin').untilStored(1);
    await command(app.page, 'saveWhenDone', { key: `${naming.origin}/get?id=7`, wish: 'asked' });
    await expect(app.row('real.iso').item).toContainText('Saves to');
    await command(app.page, 'changeSettings', { changes: { saveLargeWhenDone: true } });
    await expect.poll(() => partialSizesIn(downloads)).toHaveLength(3);
    await app.row('2.bin').until('queued');
    await app.row('1.bin').until('running');
  });
  await bare.closeTabs(appHost.url);
  server.bytesPerSecond = naming.bytesPerSecond = FAST;
  const right = { sha256: sha256(file) };
  await untilOnDisk(downloads, { '1.bin': right, '2.bin': right, 'real.iso': right });
});

test('Resume in the browser’s list saves no page from a host that has one for every path @long', async ({
  nginx,
  own,
}) => {
  const host = await nginx({ root: builtApp(), cors: 'none', server: 'error_page 404 =200 /index.html;' });
  const server = await own(startFaultServer(honest(file), SLOW));
  const { bare, downloads } = await own(savingChromium());
  await bare.withApp(`http://localhost:${host.port}/`, async (app) => {
    await keepRelayLocal(app.page);
    await app.add(`${server.origin}/wrong.bin`, { checksum: sha256('other') });
    await app.row().untilStored(1);
    await app.row().press('Save when done');
    await untilWriting(downloads);
    server.bytesPerSecond = FAST;
    await app.row().until('blocked');
    const list = await app.page.context().newPage();
    await list.goto('chrome://downloads');
    const statuses = () => host.requests().map(({ status }) => status);
    const before = statuses().length;
    await list.locator('downloads-item #more-actions').click();
    await list.locator('downloads-item #pause-or-resume').click();
    await expect.poll(() => statuses().slice(before)).toContain(400);
    await expect.poll(() => readdirSync(downloads)).toEqual([]);
  });
});

test('a collection becomes one ZIP with no tab, and none while a file of it has failed', async ({
  appHost,
  own,
}) => {
  const small = noise(20_000, 'small');
  const server = await own(startFaultServer(honest(file), SLOW));
  const other = await own(startFaultServer(() => errorPage(404)));
  const { bare, downloads } = await own(savingChromium({ allowsSeveral: true }));
  await bare.withApp(appHost.url, async (app) => {
    await keepRelayLocal(app.page);
    const files = [
      { url: `${server.origin}/large.bin`, path: 'weights/large.bin' },
      { url: `${other.origin}/small.bin`, path: 'small.bin' },
    ];
    await command(app.page, 'addGroup', { id: server.origin, name: 'model', files });
    await app.row().press('Save when done');
    await expect.poll(() => partialSizesIn(downloads)).toHaveLength(1);
    server.bytesPerSecond = FAST;
    await app.row().until('blocked');
    await expect.poll(() => readdirSync(downloads)).toEqual([]);

    Object.assign(other, { behaviour: honest(small), bytesPerSecond: KiB });
    await app.row().press('Resume');
    await expect.poll(() => partialSizesIn(downloads)).toHaveLength(1);
  });
  await bare.closeTabs(appHost.url);
  other.bytesPerSecond = FAST;
  await expect.poll(() => readdirSync(downloads)).toEqual(['model.zip']);
  const inZip = (name: string) =>
    sha256(
      execFileSync(program('unzip'), ['-p', path.join(downloads, 'model.zip'), name], {
        maxBuffer: 16 * MiB,
      }),
    );
  expect(['weights/large.bin', 'small.bin'].map(inZip)).toEqual([file, small].map((bytes) => sha256(bytes)));
  await bare.withApp(appHost.url, (app) => app.row().until('saved'));
  expect(readdirSync(downloads)).toEqual(['model.zip']);
});

test('a video is saved with no tab, as a ZIP if it has subtitles, and not once it is removed', async ({
  appHost,
  files,
  nginx,
  own,
}) => {
  const list = await makeStream(files.root, 'talk');
  await files.write('talk/0.vtt', 'WEBVTT\n\n00:01.000 --> 00:03.000\nHello\n');
  await files.write('talk/text.m3u8', '#EXTM3U\n#EXTINF:4,\n0.vtt\n#EXT-X-ENDLIST');
  await files.write(
    'talk/titled.m3u8',
    `#EXTM3U\n#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English",LANGUAGE="en",URI="text.m3u8"
#EXT-X-STREAM-INF:BANDWIDTH=9000,SUBTITLES="s"\nindex.m3u8\n`,
  );
  for (const name of ['second', 'third']) symlinkSync('talk', path.join(files.root, name));
  const server = await nginx({ server: 'location ~ index3.ts { limit_rate 1; }' });
  const { bare, downloads } = await own(savingChromium({ allowsSeveral: true }));
  await bare.withApp(appHost.url, async (app) => {
    await keepRelayLocal(app.page);
    await app.add(
      ['talk/index.m3u8', 'second/titled.m3u8', 'third/index.m3u8'].map((name) => server.url(name)),
    );
    await app.button('Download video').click();
    for (const name of ['talk', 'titled', 'third']) await app.row(`${name}.mp4`).press('Save when done');
    await expect.poll(() => partialSizesIn(downloads)).toHaveLength(3);
    await app.row('third.mp4').remove();
    await expect.poll(() => partialSizesIn(downloads)).toHaveLength(2);
  });
  await bare.closeTabs(appHost.url);
  await server.restart({ server: '' });
  await expect.poll(() => readdirSync(downloads).sort()).toEqual(['talk.mp4', 'titled.zip']);
  execFileSync(program('unzip'), ['-q', 'titled.zip'], { cwd: downloads });
  for (const name of ['talk.mp4', 'titled.mp4'])
    expect(await decoded(path.join(downloads, name))).toEqual(await decoded(list));
  expect(readFileSync(path.join(downloads, 'titled.en.vtt'), 'utf8')).toContain('Hello');
  await bare.withApp(appHost.url, (app) => app.row('talk.mp4').until('saved'));
});
