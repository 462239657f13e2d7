import type { Page } from '@playwright/test';
import { readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import {
  honest,
  midway,
  NEW_VERSION,
  page as errorPage,
  redirect,
  type Behaviour,
} from '../servers/faults-behaviour';
import { altered, noise } from '../servers/faults-content';
import { sentAgain, sentWithin, startFaultServer } from '../servers/faults-server';
import { expect, KiB, MiB, sha256 } from './support';
import { NEW_ORIGIN, test } from './support/shared-browser';
import type { Chromium } from './support/chromium';
import { alterChunk, keepRelayLocal, storedChunks, storedDownloads } from './support/inspect';

test.use(NEW_ORIGIN);

const file = noise(24 * MiB);
const FAST = { bytesPerSecond: 64 * MiB };
const SLOW = { bytesPerSecond: MiB };

function databaseFiles({ profile }: Chromium) {
  const files = readdirSync(profile, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.includes('IndexedDB'),
  );
  return files.flatMap((name) => {
    const found = statSync(path.join(profile, name), { throwIfNoEntry: false });
    return found?.isFile() ? [{ path: path.join(profile, name), size: found.size }] : [];
  });
}

const diskUsed = (chromium: Chromium) => databaseFiles(chromium).reduce((sum, { size }) => sum + size, 0);

test('a full quota asks for the room that is missing, and resumes once there is some', async ({
  appHost,
  chromium,
  openApp,
  own,
}) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  const session = await chromium.context.newCDPSession(chromium.context.pages()[0]!);
  const { origin } = new URL(appHost.url);
  // IndexedDB remembers how much room it has, so this comes before its first write.
  await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 12 * MiB });
  const app = await openApp();
  await keepRelayLocal(app.page);
  await app.add(`${server.origin}/big.bin`);
  const row = app.row();
  await row.until('blocked');
  await expect(row.item).toContainText(/storage is full, and this needs [\d.]+ MB more/);
  expect(await row.stored()).toBeGreaterThan(0);
  const { stored: held } = (await storedDownloads(app.page))[0]!;

  await session.send('Storage.overrideQuotaForOrigin', { origin });
  Object.assign(server, FAST).log.length = 0;
  await row.press('Resume');
  expect(await row.save()).toBe(sha256(file));
  expect(sentAgain(server.log, held)).toBeLessThan(MiB);
});

test('a chunk altered at rest is found before saving, and it alone is fetched again', async ({
  app,
  own,
}) => {
  const server = await own(startFaultServer(honest(file), FAST));
  const url = `${server.origin}/big.bin`;
  await app.add(url);
  const row = app.row();
  await row.until('complete');
  const chunk = (await storedChunks(app.page, url))[1]!;
  await alterChunk(app.page, url, chunk.start);
  server.log.length = 0;
  await row.press('Save');
  await expect(app.page.getByText('A chunk was damaged')).toBeVisible();
  await expect.poll(() => server.sent()).toBeGreaterThanOrEqual(chunk.end - chunk.start);
  await expect.poll(async () => (await storedDownloads(app.page))[0]!.state).toBe('complete');
  expect(await row.save()).toBe(sha256(file));
  expect(sentWithin(server.log, 0, chunk.start) + sentWithin(server.log, chunk.end, Infinity)).toBeLessThan(
    64 * KiB,
  );
});

test('a chunk whose backing file is gone is fetched again, and no other', async ({
  app,
  chromium,
  openApp,
  own,
}) => {
  const server = await own(startFaultServer(honest(file), FAST));
  await app.add(`${server.origin}/big.bin`);
  await app.row().until('complete');
  await chromium.quit();
  const lost = databaseFiles(chromium).toSorted((a, b) => b.size - a.size)[0]!;
  expect(lost.size, 'each chunk is a file of its own').toBeLessThan(file.length / 2);
  rmSync(lost.path);
  server.log.length = 0;

  await chromium.relaunch();
  const reopened = await openApp();
  await reopened.row().press('Save');
  await expect(reopened.page.getByText('A chunk was damaged')).toBeVisible();
  await expect.poll(() => server.sent()).toBeGreaterThanOrEqual(lost.size);
  await expect.poll(async () => (await storedDownloads(reopened.page))[0]!.state).toBe('complete');
  expect(await reopened.row().save()).toBe(sha256(file));
  expect(server.sent()).toBeLessThan(lost.size + 64 * KiB);
});

test('a cut database connection is reopened', async ({ app, chromium, own }) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  await app.add(`${server.origin}/big.bin`);
  await app.row().untilStored(MiB);
  await chromium.context
    .serviceWorkers()
    .at(-1)!
    .evaluate(
      () =>
        new Promise<void>((cut) => {
          const { transaction } = IDBDatabase.prototype;
          IDBDatabase.prototype.transaction = function (...args) {
            IDBDatabase.prototype.transaction = transaction;
            const begun = transaction.apply(this, args);
            queueMicrotask(() => (begun.abort(), this.close(), cut()));
            return begun;
          };
        }),
    );
  Object.assign(server, FAST);
  expect(await app.row().save()).toBe(sha256(file));
});

test('a save that fails or is interrupted loses nothing', async ({ app, chromium, openApp, own }) => {
  const server = await own(startFaultServer(honest(file), FAST));
  await app.add(`${server.origin}/big.bin`);
  const row = app.row();
  await row.until('complete');
  server.log.length = 0;

  for (const [step, name, words] of [
    ['write', 'QuotaExceededError', 'The disk is full'],
    ['close', 'NotAllowedError', 'not allowed to write'],
  ] as const) {
    await app.page.reload();
    await app.page.evaluate(
      ([step, name]) => {
        FileSystemWritableFileStream.prototype[step] = () =>
          Promise.reject(new DOMException('refused', name));
      },
      [step, name] as const,
    );
    await row.press('Save');
    await expect(app.page.getByText(words)).toBeVisible();
    await row.until('complete');
  }

  const closing = app.page.waitForEvent('console', (message) => message.text() === 'closing');
  await app.page.evaluate(() => {
    FileSystemWritableFileStream.prototype.close = () => new Promise(() => console.log('closing'));
  });
  await row.press('Save');
  await closing;
  await row.until('saving');
  await chromium.kill();
  await chromium.relaunch();
  expect(await (await openApp()).row().save()).toBe(sha256(file));
  expect(server.sent()).toBe(0);
});

for (const crash of [false, true])
  test(`the space comes back after Remove${crash ? ', with a crash in the middle' : ''}`, async ({
    app,
    chromium,
    openApp,
    own,
  }) => {
    const server = await own(startFaultServer(honest(file), FAST));
    const url = `${server.origin}/big.bin`;
    await app.add(url);
    await app.row().until('complete');
    expect(diskUsed(chromium)).toBeGreaterThan(file.length);
    const remove = async ({ page, row }: { page: Page; row: ReturnType<typeof app.row> }) => {
      await row.press('Remove');
      await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
      await page.getByRole('button', { name: 'Dismiss' }).click();
    };

    if (crash) {
      // Holds the transaction open once its deletions are issued, so that the kill lands inside it.
      const worker = chromium.context.serviceWorkers().at(-1)!;
      await worker.evaluate(() => {
        const original = IDBObjectStore.prototype.delete;
        IDBObjectStore.prototype.delete = function (key) {
          const hold = () =>
            (this.count().onsuccess = () => (Object.assign(self, { removing: true }), hold()));
          if (this.name === 'chunks') hold();
          return original.call(this, key);
        };
      });
      await remove({ page: app.page, row: app.row() });
      await expect.poll(() => worker.evaluate(() => 'removing' in self)).toBe(true);
      await chromium.kill();
      await chromium.relaunch();
      app = await openApp();
    } else await remove({ page: app.page, row: app.row() });
    await expect(app.rows).toHaveCount(0);
    await expect.poll(() => storedChunks(app.page, url), { timeout: 30_000 }).toEqual([]);
    // A chunk's file lasts while the worker holds a handle to it, at the most until the idle worker is ended.
    await chromium.stopWorkers();
    await expect.poll(() => diskUsed(chromium), { timeout: 90_000 }).toBeLessThan(file.length / 10);
  });

test('an old tab that meets a newer schema asks for a reload and damages nothing', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(file), { bytesPerSecond: MiB / 4 }));
  const url = `${server.origin}/big.bin`;
  await app.add(url);
  const before = await app.row().untilStored(MiB);
  await app.page.evaluate(async () => {
    const { version } = (await indexedDB.databases()).find(({ name }) => name === 'keepbytes')!;
    const opening = indexedDB.open('keepbytes', version! + 1);
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
  });
  await expect(app.button('Reload').first()).toBeVisible();
  await expect.poll(() => server.log.every(({ endedAt }) => endedAt)).toBe(true);

  const chunks = await storedChunks(app.page, url);
  for (const { start, end, sha256: hash } of chunks) expect(hash).toBe(sha256(file.subarray(start, end)));
  const sizeOf = (ranges: readonly { start: number; end: number }[]) =>
    ranges.reduce((sum, { start, end }) => sum + end - start, 0);
  expect(sizeOf(chunks)).toBe(sizeOf((await storedDownloads(app.page))[0]!.stored));
  expect(sizeOf(chunks)).toBeGreaterThanOrEqual(before);
});

test('persistence is asked for with the first download, and a refusal shows', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(file), SLOW));
  await app.page.addInitScript(() => {
    navigator.storage.persist = async () => !Object.assign(window, { askedToPersist: true });
  });
  await app.page.reload();
  await app.add(`${server.origin}/big.bin`);
  await expect.poll(() => app.page.evaluate(() => 'askedToPersist' in window)).toBe(true);
  await expect(app.button('may be cleared if the disk runs low')).toBeVisible();
});

test('the HTTP cache is not used', async ({ app, own }) => {
  const [old, current] = [noise(MiB, 'old'), noise(MiB, 'current')];
  const cached = { 'cache-control': 'public, max-age=31536000, immutable' };
  const server = await own(startFaultServer(honest(old, cached), FAST));
  const url = `${server.origin}/small.bin`;
  await app.page.evaluate(async (url) => void (await (await fetch(url)).blob()), url);
  server.behaviour = honest(current, { ...cached, ...NEW_VERSION });
  await app.add(url);
  expect(await app.row().save()).toBe(sha256(current));
});

for (const step of ['Start over', 'Compare'])
  test(`${step} turns a changed file into its new version`, async ({ app, own }) => {
    const old = noise(6 * MiB);
    const current = altered(old, [0.1, 0.9], 512);
    const server = await own(startFaultServer(midway(old, honest(old), honest(current, NEW_VERSION)), FAST));
    server.beforeCut = () => app.row().untilStored(MiB);
    await app.add(`${server.origin}/big.bin`);
    const row = app.row();
    await row.until('blocked');
    await expect(row.item).toContainText('has changed on the server');
    const [before] = await storedDownloads(app.page);
    await (step === 'Start over' ? row.startOver() : row.press(step));
    await row.until('complete');
    const [after] = await storedDownloads(app.page);
    expect(after!.generation > before!.generation).toBe(step === 'Start over');
    expect(await row.proof()).toBe('consistent');
    expect(await row.save()).toBe(sha256(current));
  });

test('a sleeping laptop carries on when it wakes, and the gap is not counted', async ({
  app,
  chromium,
  own,
}) => {
  const SLEEP_MS = 15_000;
  const signing =
    (signature: string): Behaviour =>
    (asked) => {
      if (!asked.path.includes('Signature=')) return redirect(`${asked.path}?Signature=${signature}`);
      return asked.path.endsWith(signature) ? honest(file)(asked) : errorPage(403, 'Request has expired');
    };
  const server = await own(startFaultServer(signing('evening'), { bytesPerSecond: MiB / 2 }));
  const startedAt = Date.now();
  await app.add(`${server.origin}/big.bin`);
  await app.row().untilStored(3 * MiB);
  const { stored: held } = (await storedDownloads(app.page))[0]!;

  chromium.signal('SIGSTOP');
  server.dropConnections();
  Object.assign(server, FAST, { behaviour: signing('morning') }).log.length = 0;
  // The length of the sleep is what is tested here.
  await new Promise((resolve) => setTimeout(resolve, SLEEP_MS));
  chromium.signal('SIGCONT');

  await app.row().until('complete');
  const awakeMs = Date.now() - startedAt - SLEEP_MS;
  expect((await storedDownloads(app.page))[0]!.elapsedMs).toBeLessThan(awakeMs + SLEEP_MS / 3);
  expect(sentAgain(server.log, held)).toBeLessThan(MiB);
  expect(await app.row().proof()).toBe('consistent');
  expect(await app.row().save()).toBe(sha256(file));
});

test('a file of unknown length shows bytes without a percentage', async ({ app, own }) => {
  const chunked: Behaviour = (asked) =>
    honest(file, { 'content-length': undefined })({ ...asked, headers: {} });
  const server = await own(startFaultServer(chunked, SLOW));
  await app.add(`${server.origin}/stream.bin`);
  await expect(app.row().item).toContainText(/\d [kM]B(?!\/s)/);
  await expect(app.row().item).not.toContainText('%');
  Object.assign(server, FAST);
  expect(await app.row().save()).toBe(sha256(file));
});
