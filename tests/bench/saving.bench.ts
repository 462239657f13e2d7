import { DATABASE_NAME } from '../../src/store/schema';
import { expect, GiB, MiB, test } from '../browser/support';
import { inFreshBrowser, untilIdle } from './support/contenders';
import { interleaved, report } from './support/rounds';
import { secondsFromClick } from './support/timing';

/** Runs in the page: the stored chunks as one Blob, written with no check and no progress. Returns seconds. */
async function writeBare(database: string) {
  const result = <T>(request: IDBRequest<T>) =>
    new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
  const root = await navigator.storage.getDirectory();
  const start = performance.now();
  const db = await result(indexedDB.open(database));
  const chunks = await result(db.transaction('chunks').objectStore('chunks').getAll());
  const writable = await (await root.getFileHandle('bare', { create: true })).createWritable();
  await writable.write(new Blob(chunks.map(({ blob }) => blob)));
  await writable.close();
  const seconds = (performance.now() - start) / 1000;
  db.close();
  await root.removeEntry('bare');
  return seconds;
}

test('saving: 2 GiB', async ({ appHost, files, nginx }) => {
  const file = await files.random('saved.bin', 2 * GiB);
  const server = await nginx();
  const { speed } = await interleaved({
    speed: () =>
      inFreshBrowser(appHost.url, async (app, chromium) => {
        await app.fill(server.url(file));
        await secondsFromClick(app.button('Download'), '[data-state=complete]');
        // The worker may still be hashing, which would slow only the first of the two.
        await untilIdle(chromium);
        const bare = await app.page.evaluate(writeBare, DATABASE_NAME);
        const own = await secondsFromClick(app.row().button('Save'), '[data-state=saved]');
        expect(await app.savedHashes()).toEqual({ [file.name]: file.sha256 });
        return { keepbytes: file.size / MiB / own, bare: file.size / MiB / bare };
      }),
  });
  report('MiB/s (this target or the next)', speed.keepbytes, { atLeast: 400 });
  report('× a bare write', speed.keepbytes / speed.bare, { atLeast: 0.8 });
});
