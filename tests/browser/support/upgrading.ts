// Leaves things in the storage of a released build, and puts today's build in its place.
import { cpSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, type App } from '.';
import { builtApp } from '../../servers/app';
import type { TestFile } from '../../servers/files';
import type { Nginx } from '../../servers/nginx';
import { command, everything, storedChunks } from './inspect';

/** Empties the folder and copies a build into it. */
export function install(build: string, folder: string) {
  for (const name of readdirSync(folder)) rmSync(path.join(folder, name), { recursive: true });
  cpSync(build, folder, { recursive: true });
}

/** Publishes today's build in `site`, and presses Update. */
export async function updateWebApp(app: App, site: string) {
  install(builtApp(), site);
  await app.page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await Promise.all([app.page.waitForEvent('load'), app.button('Update').click()]);
}

const valuesIn = async ({ page }: App, store: string) =>
  (await page.evaluate<{ value: unknown }[]>(everything(store))).map(({ value }) => value);

/** A list that is long enough to be stored in bundles. Returns the check for after the upgrade, which removes it. */
export async function leaveLongList(old: App, server: Nginx, last: TestFile) {
  const urls = [...Array.from({ length: 1099 }, (_, index) => server.url(`list/${index}`)), server.url(last)];
  await command(old.page, 'add', { files: urls.map((url) => ({ url })), paused: true });
  expect((await valuesIn(old, 'bundles')).flat()).toHaveLength(urls.length);
  return async (app: App) => {
    const bundled = (await valuesIn(app, 'bundles')).flat() as { key: string }[];
    expect(bundled.map(({ key }) => key).sort()).toEqual(urls.toSorted());
    await command(app.page, 'remove', { targets: { keys: urls.slice(0, -1) } });
    await app.row(last).until('paused');
    await app.row(last).press('Resume');
  };
}

/**
 * A removal that could still be undone when the old build stopped. The old worker would finish it within seconds, so
 * it is undone, and the record that the old build wrote is put back behind its back. Returns the check for afterwards.
 */
export async function leaveRemoval(old: App, url: string) {
  let removal: unknown;
  await command(old.page, 'removeSoon', { urls: [url], groups: [] } as never);
  await expect.poll(async () => ([removal] = await valuesIn(old, 'removals'))).toHaveLength(1);
  await command(old.page, 'undoRemovals', { ids: [(removal as { id: string }).id] });
  await old.page.evaluate(async (removal) => {
    const opening = indexedDB.open('keepbytes');
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const transaction = opening.result.transaction('removals', 'readwrite');
    transaction.objectStore('removals').put({ ...(removal as object), at: 0 });
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    opening.result.close();
  }, removal);
  expect(await storedChunks(old.page, url)).not.toEqual([]);
  return async (app: App) => {
    await expect.poll(() => valuesIn(app, 'removals')).toEqual([]);
    expect(await storedChunks(app.page, url)).toEqual([]);
    await expect(app.row(url.split('/').at(-1)).item).toHaveCount(0);
  };
}
