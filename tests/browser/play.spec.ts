import type { Page } from '@playwright/test';
import { copyFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { ffmpeg, makeDash, makeStream, rewrite } from '../servers/streams';
import { expect, KiB, type App } from './support';
import { test as withExtension } from './support/extension';
import { command, storedChunks } from './support/inspect';
import { test } from './support/shared-browser';

/** A minute in about 4 MB, with its index at the end. Returns its size. */
async function makeFilm(file: string) {
  await ffmpeg(`-f lavfi -i testsrc2=s=160x90:r=10:d=60 -c:v libx264 -preset ultrafast -g 10
    -b:v 550k -minrate 550k -maxrate 550k -bufsize 100k -x264-params nal-hrd=cbr "${file}"`);
  return (await stat(file)).size;
}

const dialogOf = (page: Page) => page.getByRole('dialog');
const videoOf = (page: Page) => dialogOf(page).locator('video');
const timeOf = (page: Page) => videoOf(page).evaluate((video: HTMLVideoElement) => video.currentTime);
const close = (page: Page) => dialogOf(page).getByRole('button', { name: 'Close' }).click();
const seek = (page: Page, to: number) =>
  videoOf(page).evaluate((video: HTMLVideoElement, to) => void (video.currentTime = to), to);
const untilPast = (page: Page, seconds: number) =>
  expect.poll(() => timeOf(page), { timeout: 20_000 }).toBeGreaterThan(seconds + 0.1);

const shownCues = (video: HTMLVideoElement) =>
  [...video.textTracks]
    .filter(({ mode }) => mode === 'showing')
    .flatMap((track) => [...(track.cues ?? [])].map((cue) => (cue as VTTCue).text));

async function addPaused({ page }: App, ...urls: string[]) {
  await command(page, 'add', { files: urls.map((url) => ({ url })), paused: true });
}

test('a file plays before it is there, goes on offline where it was left, and says why it cannot', async ({
  app,
  files,
  nginx,
}) => {
  const { page } = app;
  const film = path.join(files.root, 'film.mp4');
  const size = await makeFilm(film);
  await copyFile(film, path.join(files.root, 'other.mp4'));
  await ffmpeg('-f lavfi -i testsrc2=s=96x64:d=1 -c:v wmv2 old.wmv', files.root);
  const server = await nginx();
  await addPaused(app, ...['film.mp4', 'old.wmv'].map((name) => server.url(name)));

  await app.row('old.wmv').press('Play');
  await expect(dialogOf(page).getByRole('alert')).toContainText('cannot play this format');
  await close(page);

  const row = app.row('film.mp4');
  await row.press('Play');
  await untilPast(page, 0);
  await seek(page, 45);
  await untilPast(page, 45);
  const address = await videoOf(page).evaluate((video: HTMLVideoElement) => video.src);
  await close(page);
  expect(await page.evaluate(async (url) => (await fetch(url)).status, address)).toBe(403);

  // The player may have read all of it by now.
  await command(page, 'resume', { targets: { keys: [server.url('film.mp4')] } });
  await row.until('complete');
  await server.stop();
  await page.reload();
  await row.press('Play');
  await untilPast(page, 45);
  expect(await row.stored()).toBe(size);
  await close(page);

  const slow = await nginx({ rate: 16 * KiB });
  await app.add(slow.url('other.mp4'));
  const other = app.row('other.mp4');
  await other.untilStored(1);
  await other.press('Pause');
  await other.until('paused');
  await ffmpeg('-f lavfi -i testsrc2=s=96x64:d=1 other.mp4', files.root);
  await other.press('Play');
  await expect(dialogOf(page).getByRole('alert')).toContainText('has changed on the server');
  await expect(videoOf(page)).toHaveCount(0);
});

test('a stream plays from its stored segments, with subtitles', async ({ app, files, nginx }) => {
  const { page } = app;
  await makeStream(files.root, 'talk', { seconds: 8, encrypted: true });
  await files.write('talk/en.vtt', 'WEBVTT\n\n00:00.000 --> 00:08.000\nGood morning\n');
  await files.write('talk/en.m3u8', '#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\nen.vtt\n#EXT-X-ENDLIST\n');
  await files.write(
    'talk/master.m3u8',
    '#EXTM3U\n#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English",LANGUAGE="en",URI="en.m3u8"\n' +
      '#EXT-X-STREAM-INF:BANDWIDTH=99000,SUBTITLES="s"\nindex.m3u8\n',
  );
  const server = await nginx({ server: 'location ~ index[1-4].ts { limit_rate 100; }' });
  await app.add(server.url('talk/master.m3u8'));
  await app.button('Download video').click();
  await app.row('talk.mp4').press('Play');
  await untilPast(page, 0);
  await seek(page, 5.5);
  await untilPast(page, 5.5);
  await expect.poll(() => videoOf(page).evaluate(shownCues)).toEqual(['Good morning']);
  expect(await app.row('talk.mp4').state()).not.toBe('complete');
  await close(page);

  await makeDash(files.root, 'lesson');
  await app.add(server.url('lesson/index.mpd'));
  await app.row('lesson.mp4').until('complete');
  await server.stop();
  await app.row('lesson.mp4').press('Play');
  await untilPast(page, 1);
});

test('a DASH stream in WebM plays, seeks to what is missing, and ends', async ({ app, files, nginx }) => {
  const { page } = app;
  const args = '-c:v libvpx-vp9 -deadline realtime -c:a libopus -dash_segment_type webm';
  const manifest = await makeDash(files.root, 'talk', { seconds: 8, args });
  await files.write('talk/en.vtt', 'WEBVTT\n\n00:00.000 --> 00:08.000\nGood morning\n');
  const subtitles = `<AdaptationSet contentType="text" mimeType="text/vtt" lang="en">
    <Representation id="en" bandwidth="9"><BaseURL>en.vtt</BaseURL></Representation></AdaptationSet>`;
  await rewrite(manifest, (text) => text.replace('</Period>', `${subtitles}</Period>`));
  const server = await nginx({ server: 'location ~ stream0-0000[34] { limit_rate 100; }' });
  await app.add(server.url('talk/index.mpd'));
  await app.button('Download video').click();
  await app.row('talk.mp4').press('Play');
  await untilPast(page, 0);
  await seek(page, 7);
  await expect.poll(() => videoOf(page).evaluate(shownCues)).toEqual(['Good morning']);
  await expect(videoOf(page)).toHaveJSProperty('ended', true);
  await expect(videoOf(page)).toHaveJSProperty('videoWidth', 96);
  await seek(page, 5);
  await expect(videoOf(page)).toHaveJSProperty('seeking', false);
  expect(await app.row('talk.mp4').state()).not.toBe('complete');
});

withExtension('the extension plays on when it has saved the file', async ({ extended, files, nginx }) => {
  await makeFilm(path.join(files.root, 'film.mp4'));
  const url = (await nginx()).url('film.mp4');
  const app = await extended.openApp();
  await addPaused(app, url);
  await app.row().press('Play');
  await untilPast(app.page, 0);
  await command(app.page, 'resume', { targets: 'all' });
  await expect(app.page.locator('[data-state=saved]')).toBeAttached();
  await seek(app.page, 50);
  await untilPast(app.page, 50);
  expect(await storedChunks(app.page, url)).not.toEqual([]);
  await close(app.page);
  await expect.poll(() => storedChunks(app.page, url)).toEqual([]);
});
