import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { DATABASE_NAME } from '../../src/storage/idb/schema';
import { App, expect, GiB, MiB, sha256OfFile, test, type TestFile } from '../browser/support';
import { Chromium } from '../browser/support/chromium';
import { Desktop } from '../browser/support/desktop';
import { storedDownloads } from '../browser/support/inspect';
import { releasedApp } from '../servers/released';
import { aria2, byChromium, inFreshBrowser, untilIdle } from './support/contenders';
import { interleaved, report } from './support/rounds';
import { secondsFromClick, secondsOf } from './support/timing';

/** `BENCH_SCALE=0.05` only shows that the rows for saving work. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const LONG = { timeout: 600_000 };

/** Runs in the page. The app's pickers note when they answer, so that no dialog is timed. */
function timePickers() {
  for (const name of ['showSaveFilePicker', 'showDirectoryPicker']) {
    const pick = window[name];
    window[name] = async (options) => {
      const handle = await pick(options);
      Object.assign(window, { picked: handle, pickedAt: performance.now() });
      return handle;
    };
  }
}

/** Runs in the page: picks on the next click, then writes the stored chunks with no check and no progress. */
function armBareWrite([database, into]: string[]) {
  const result = <T>(request: IDBRequest<T>) =>
    new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
  const write = async (handle: FileSystemFileHandle, blob: Blob) => {
    const writable = await handle.createWritable();
    await writable.write(blob);
    await writable.close();
  };
  document.querySelector('h1')!.onclick = async () => {
    const picked = await (into === 'file'
      ? showSaveFilePicker()
      : showDirectoryPicker({ mode: 'readwrite' }));
    const db = await result(indexedDB.open(database!));
    if (picked.kind === 'file') {
      const chunks = await result(db.transaction('chunks').objectStore('chunks').getAll());
      await write(picked, new Blob(chunks.map(({ blob }) => blob)));
    } else {
      const names = (await result(db.transaction('downloads').objectStore('downloads').getAll())).values();
      const loop = async () => {
        for (const { name, total } of names)
          await write(await picked.getFileHandle(name, { create: true }), new Blob([new Uint8Array(total)]));
      };
      await Promise.all(Array.from({ length: 8 }, loop));
    }
    db.close();
    window.bareSeconds = (performance.now() - window.pickedAt) / 1000;
  };
}

async function onDesktop<T>(
  url: string,
  work: (app: App, desktop: Desktop, chromium: Chromium) => Promise<T>,
) {
  const desktop = await Desktop.start();
  const chromium = await Chromium.launch(desktop.launch);
  try {
    await chromium.context.addInitScript(timePickers);
    return await work(await App.open(await chromium.newPage(), url), desktop, chromium);
  } finally {
    await chromium.close();
    await desktop.close();
  }
}

async function bareSeconds({ page }: App, into: 'file' | 'folder', pick: () => Promise<void>) {
  await page.evaluate(armBareWrite, [DATABASE_NAME, into]);
  await page.locator('h1').click();
  await pick();
  return (
    await page.waitForFunction(() => window.bareSeconds, undefined, { ...LONG, polling: 500 })
  ).jsonValue();
}

/** From the picker's answer until the page shows this. */
function secondsUntil({ page }: App, selector: string, text = '') {
  return page.evaluate(
    ([selector, text]) =>
      new Promise<number>((resolve) => {
        new MutationObserver(() => {
          if (document.querySelector(selector!)?.textContent!.replace(/\s+/g, ' ').includes(text!))
            resolve((performance.now() - window.pickedAt) / 1000);
        }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
      }),
    [selector, text],
  );
}

test('headline: 1 GiB with no cap, from the click to the file on disk', async ({
  appHost,
  files,
  nginx,
  own,
}) => {
  const file = await files.random('whole.bin', GiB);
  const link = (await nginx()).url(file);
  const saved = path.join(files.root, 'picked.bin');
  // The time that the user spends in the picker is left out.
  const by = (url: string) => () =>
    onDesktop(url, async (app, desktop, chromium) => {
      await app.fill(link);
      await untilIdle(chromium);
      const download = await secondsFromClick(app.button('Download'), '[data-state=complete]');
      const saving = secondsUntil(app, '[data-state=saved]');
      await app.row().press('Save');
      await desktop.pickFile(saved);
      const save = await saving;
      expect(await sha256OfFile(saved)).toBe(file.sha256);
      rmSync(saved);
      return { seconds: download + save, download, save };
    });
  const unpickedBy = (url: string) => () =>
    inFreshBrowser(url, async (app) => {
      await app.fill(link);
      const download = await secondsFromClick(app.button('Download'), '[data-state=complete]');
      let copy = '';
      const save = await secondsOf(async () => {
        const begun = app.page.waitForEvent('download');
        await app.row().press('Use the browser’s downloads');
        copy = await (await begun).path();
      });
      expect(await sha256OfFile(copy)).toBe(file.sha256);
      return { seconds: download + save, download, save };
    });
  const old = await own(releasedApp());
  const { keepbytes, unpicked, released, releasedUnpicked, chromium, aria } = await interleaved({
    keepbytes: by(appHost.url),
    unpicked: unpickedBy(appHost.url),
    releasedUnpicked: unpickedBy(old.url),
    released: by(old.url),
    chromium: () => byChromium(appHost.url, link, file),
    aria: () => aria2([link], [file]),
  });
  report('× released', released.seconds / keepbytes.seconds);
  report('× released, through the browser’s downloads', releasedUnpicked.seconds / unpicked.seconds);
  report('× Chromium', chromium.seconds / keepbytes.seconds);
  report('× aria2', aria.seconds / keepbytes.seconds);
});

test('saving: 1 GiB to a picked file', async ({ appHost, files, nginx }) => {
  const file = await files.random('saved.bin', Math.round(1024 * SCALE) * MiB);
  const server = await nginx();
  const [bareFile, ownFile] = ['bare.bin', 'own.bin'].map((name) => path.join(files.root, name));
  const { seconds } = await interleaved({
    seconds: () =>
      onDesktop(appHost.url, async (app, desktop, chromium) => {
        await app.fill(server.url(file));
        await secondsFromClick(app.button('Download'), '[data-state=complete]');
        // The worker may still be hashing, which would slow only the first of the two.
        await untilIdle(chromium);
        const bare = await bareSeconds(app, 'file', () => desktop.pickFile(bareFile!));
        rmSync(bareFile!);
        const saving = secondsUntil(app, '[data-state=saved]');
        await app.row().press('Save');
        await desktop.pickFile(ownFile!);
        const keepbytes = await saving;
        expect(await sha256OfFile(ownFile!)).toBe(file.sha256);
        rmSync(ownFile!);
        return { keepbytes, bare };
      }),
  });
  report('× the time of a bare write and close', seconds.keepbytes / seconds.bare);
});

test('saving: 2,000 files of 20 KB to a picked folder', async ({ appHost, files, nginx }) => {
  const all: TestFile[] = [];
  for (let index = 0; index < 2000 * SCALE; index++) all.push(await files.random(`${index}.bin`, 20_000));
  const server = await nginx();
  const [bareFolder, ownFolder] = ['first', 'second'].map((name) => path.join(files.root, name));
  const { seconds } = await interleaved({
    seconds: () =>
      onDesktop(appHost.url, async (app, desktop, chromium) => {
        for (const folder of [bareFolder!, ownFolder!]) mkdirSync(folder);
        await app.add(all.map((file) => server.url(file)));
        const finished = async () => (await storedDownloads(app.page)).filter(({ sha256 }) => sha256).length;
        await expect.poll(finished, LONG).toBe(all.length);
        await untilIdle(chromium);
        const isPicked = () => app.page.evaluate(() => 'picked' in window);
        const bare = await bareSeconds(app, 'folder', () => desktop.pickFolder(bareFolder!, isPicked));
        const saving = secondsUntil(app, '.summary', ` ${all.length.toLocaleString('en-US')} saved`);
        await desktop.chooseFolder(app, ownFolder!);
        const keepbytes = await saving;
        expect(readdirSync(ownFolder!)).toHaveLength(all.length);
        for (const { name, sha256 } of all)
          expect(await sha256OfFile(path.join(ownFolder!, name))).toBe(sha256);
        for (const folder of [bareFolder!, ownFolder!]) rmSync(folder, { recursive: true });
        return { keepbytes, bare };
      }),
  });
  report('× the speed of a bare loop', seconds.bare / seconds.keepbytes);
});
