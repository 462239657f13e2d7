import 'fake-indexeddb/auto';
import { deleteDB } from 'idb';
import { beforeEach, expect, test, vi } from 'vitest';
import { newDownload } from '../../src/engine/commands/new-download';
import { Database } from '../../src/store/database';
import { createStore } from '../../src/store/engine-store';
import { DATABASE_NAME, MIGRATIONS, type Migration } from '../../src/store/schema';

const URL = 'http://h/f';
const BYTES = Uint8Array.of(1, 2, 3);
const download = {
  ...newDownload({ url: URL, size: 10 }, { listed: true, groups: ['g'], order: 0, addedAt: 0 }).download,
  stored: [{ start: 0, end: 3 }],
};

function open(migrations = MIGRATIONS) {
  const onOutdated = vi.fn();
  const database = new Database(onOutdated, migrations);
  return { database, onOutdated, store: createStore(database, () => {}) };
}

async function filled() {
  const opened = open();
  await opened.store.commit({
    groups: [{ id: 'g', name: 'g', order: 0, addedAt: 0 }],
    writes: [{ download, put: [{ start: 0, bytes: BYTES, source: 0 }] }],
  });
  return opened;
}

const renaming: Migration = async (_db, transaction) => {
  for await (const cursor of transaction.objectStore('downloads'))
    await cursor.update({ ...cursor.value, name: 'new' });
};

beforeEach(() => void (globalThis.indexedDB = new IDBFactory()));

test('an upgrade keeps every byte, and the older release steps aside without writing', async () => {
  const old = await filled();
  const { store } = open([...MIGRATIONS, renaming]);
  expect(await store.readChunk(download, 0)).toEqual(BYTES);
  expect(old.onOutdated).toHaveBeenCalled();
  await expect(old.store.commit({ remove: [URL] })).rejects.toMatchObject({
    problem: { kind: 'storage-failed' },
  });
  expect(await store.downloads([URL])).toMatchObject([{ name: 'new', stored: download.stored }]);
});

test('an upgrade that fails half-way changes nothing', async () => {
  await filled();
  const failing: Migration = () => Promise.reject(new Error('broken'));
  await expect(open([...MIGRATIONS, renaming, failing]).store.working()).rejects.toThrow('storage-failed');
  expect(await open().store.working()).toMatchObject([{ name: 'f' }]);
});

test('a closed connection is opened again', async () => {
  const { database, store } = await filled();
  await database.use(async (db) => db.close());
  expect(await store.readChunk(download, 0)).toEqual(BYTES);
});

test('nothing from before is written into a database that was cleared', async () => {
  const { store, onOutdated } = await filled();
  await deleteDB(DATABASE_NAME);
  await expect(store.commit({ writes: [{ download }] })).rejects.toThrow('storage-failed');
  expect(onOutdated).toHaveBeenCalled();
  expect(await open().store.downloads([URL])).toEqual([undefined]);
});

test('an altered chunk does not read', async () => {
  const { database, store } = await filled();
  await database.use(async (db) => {
    const record = await db.get('chunks', [URL, 0, 0]);
    await db.put('chunks', { ...record!, bytes: Uint8Array.of(1, 2, 4) }, [URL, 0, 0]);
  });
  expect(await store.readChunk(download, 0)).toBeUndefined();
});

test('a tally follows its downloads, and removing one leaves no chunk', async () => {
  const { database, store } = await filled();
  await store.commit({
    writes: [{ download: { ...download, status: { state: 'paused' }, stored: [{ start: 0, end: 7 }] } }],
  });
  expect(await store.groups()).toMatchObject([
    { tally: { files: 1, stored: 7, total: 10, states: { queued: 0, paused: 1 } } },
  ]);
  await store.commit({ remove: [URL] });
  expect(await store.groups()).toMatchObject([{ tally: { files: 0, stored: 0, total: 0 } }]);
  expect(await database.use((db) => db.count('chunks'))).toBe(0);
});
