import type { Page } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { expect, GiB, MiB, test, type App } from '../browser/support';
import { picker } from '../browser/support/hosts';
import { command } from '../browser/support/inspect';
import { sha256, type Files } from '../servers/files';
import { ffmpeg } from '../servers/streams';
import { inFreshBrowser } from './support/contenders';
import { interleaved } from './support/rounds';
import { secondsFromClick } from './support/timing';

const RATE = 2 * MiB;
const print = (what: string, value: number) => console.log(`  ${what}: ${Number(value.toPrecision(3))}`);
const addPaused = ({ page }: App, url: string) => command(page, 'add', { files: [{ url }], paused: true });

/** `lines` of Python fill the archive `z`. A `hole` is a member that takes no room on disk, and is never read. */
async function makeZip(files: Files, name: string, lines: string) {
  const file = await files.write(name, '');
  const script = `import os, sys, zipfile as Z
def hole(name, size):
  info = Z.ZipInfo(name)
  info.file_size = info.compress_size = size
  info.CRC, info.header_offset = 0, z.fp.tell()
  z.fp.write(info.FileHeader(True))
  z.start_dir = z.fp.seek(size, 1)
  z.filelist.append(info)
with Z.ZipFile(sys.argv[1], 'w') as z:
  ${lines}
os.utime(sys.argv[1], (1e9, 1e9))`;
  execFileSync('python3', ['-c', script, file.path]);
  return file;
}

test('zip: three members of 1 MB in 20 GiB, added paused', async ({ app, files, link, nginx }) => {
  const lines = `for n in range(4): hole(f'{n}.img', ${5 * GiB}); z.writestr(f'{n}.txt', str(n) * 10**6)`;
  const archive = await makeZip(files, 'set.zip', lines);
  const line = await link(await nginx());
  await addPaused(app, line.url(archive));
  await app.row(archive).press('Look inside');
  const { box, start } = picker(app);
  await box('0.txt').waitFor();
  const listing = line.delivered;
  const picked = ['0', '1', '2'];
  for (const digit of picked) await box(`${digit}.txt`).check();
  await start();
  await app.page.locator('[data-state=complete]').getByRole('button', { name: 'Save to folder' }).click();
  await app.page.locator('[data-state=saved]').waitFor();
  expect(await app.folderHashes()).toEqual(
    Object.fromEntries(picked.map((digit) => [`set/${digit}.txt`, sha256(digit.repeat(1e6))])),
  );
  print('MB to list it', listing / 1e6);
  print('MB for the members', (line.delivered - listing) / 1e6);
});

test('picker: directories of 10,000 and 100,000 members', async ({ appHost, files, nginx }) => {
  const server = await nginx();
  const contender = async (count: number) => {
    const lines = `for n in range(${count}): z.writestr(f'images/{n:06}.jpg', 'x' * 100)`;
    const archive = await makeZip(files, `${count}.zip`, lines);
    return () =>
      inFreshBrowser(appHost.url, async (app) => {
        await addPaused(app, server.url(archive));
        const seconds = await secondsFromClick(app.button('Look inside'), 'dialog [type=checkbox]');
        const { dialog, box, filter } = picker(app);
        await filter('.jpg');
        await box('images/000001.jpg').waitFor();
        return { seconds, frameMs: await dialog.evaluate(slowFrameMs) };
      });
  };
  const { small, large } = await interleaved({ small: await contender(1e4), large: await contender(1e5) });
  print('× the time of 10,000', large.seconds / small.seconds);
});

/** Runs in the page. The time within which 95% of the frames are drawn while the longest list in it scrolls. */
async function slowFrameMs(dialog: Element) {
  const list = [...dialog.querySelectorAll('*')]
    .filter((one) => /auto|scroll/.test(getComputedStyle(one).overflowY))
    .reduce((a, b) => (b.scrollHeight > a.scrollHeight ? b : a));
  const times: number[] = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < 100;) {
    list.scrollTop += 200;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  if (list.scrollTop < 10_000) throw new Error('The list did not scroll');
  return times.sort((a, b) => a - b)[94]!;
}

/** 80 seconds in about 40 MB, with a key frame every two seconds and the index at the end. */
async function makeFilm(files: Files) {
  await ffmpeg(
    `-f lavfi -i testsrc2=s=320x180:r=25:d=4 -f lavfi -i sine=d=4 -c:v libx264 -preset ultrafast -g 50 -b:v 4M
    -minrate 4M -maxrate 4M -bufsize 1M -x264-params nal-hrd=cbr -c:a aac clip.mp4`,
    files.root,
  );
  await ffmpeg('-stream_loop 19 -i clip.mp4 -c copy looped.mp4', files.root);
  return files.write('film.mp4', await readFile(path.join(files.root, 'looped.mp4')));
}

/** The seconds from a click on the button, or from setting a new element's `src`, to its first picture. */
function firstPicture(page: Page, src?: string) {
  return page.evaluate(async (src) => {
    const start = performance.now();
    if (src) document.body.append(Object.assign(document.createElement('video'), { src, autoplay: true }));
    else [...document.querySelectorAll('button')].find(({ innerText }) => innerText === 'Play')!.click();
    await new Promise((shown) => document.addEventListener('loadeddata', shown, true));
    return (performance.now() - start) / 1000;
  }, src);
}

/** Once it has played for two seconds: the seconds until it shows a later place. */
function seek(page: Page) {
  return page.locator('video').evaluate(async (video: HTMLVideoElement) => {
    const next = (event: string) => new Promise((heard) => video.addEventListener(event, heard));
    while (video.currentTime < 2) await next('timeupdate');
    const start = performance.now();
    video.currentTime = 41;
    await next('seeked');
    return (performance.now() - start) / 1000;
  });
}

test('play: the first picture and a seek, at 2 MiB/s', async ({ appHost, files, link, nginx }) => {
  const film = await makeFilm(files);
  const blank = await files.write('blank.html', '<!doctype html><body>');
  const server = await nginx();
  const url = (await link(server, { totalRate: RATE })).url(film);
  const { keepbytes, chromium } = await interleaved({
    keepbytes: () =>
      inFreshBrowser(appHost.url, async (app) => {
        await addPaused(app, url);
        await app.button('Play').waitFor();
        const first = await firstPicture(app.page);
        await command(app.page, 'resume', { targets: 'all' });
        return { first, seek: await seek(app.page) };
      }),
    chromium: () =>
      inFreshBrowser(appHost.url, async ({ page }) => {
        await page.goto(server.url(blank));
        return { first: await firstPicture(page, url), seek: await seek(page) };
      }),
  });
  print('first picture, × Chromium’s time', keepbytes.first / chromium.first);
  print('seek, × Chromium’s time', keepbytes.seek / chromium.seek);
});

test('throughout: playing and seeking during a download', async ({ appHost, files, link, nginx }) => {
  const film = await makeFilm(files);
  const line = await link(await nginx(), { totalRate: RATE });
  const contender = (plays: boolean) => () =>
    inFreshBrowser(appHost.url, async (app) => {
      const before = line.delivered;
      await app.fill(line.url(film), { checksum: film.sha256 });
      const done = secondsFromClick(app.button('Download'), '[data-state=complete]');
      if (plays) {
        await app.button('Play').click();
        await seek(app.page);
      }
      const seconds = await done;
      expect(await app.page.locator('[data-state]').getAttribute('data-proof')).toBe('verified');
      return { seconds, percentTwice: (100 * (line.delivered - before - film.size)) / film.size };
    });
  const { alone, playing } = await interleaved({ alone: contender(false), playing: contender(true) });
  print('× the speed without playing', alone.seconds / playing.seconds);
});
