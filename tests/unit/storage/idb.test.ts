import 'fake-indexeddb/auto';
import fc from 'fast-check';
import { deleteDB } from 'idb';
import { beforeEach, expect, test, vi } from 'vitest';
import { newDownload } from '../../../src/engine/commands/new-download';
import { hasWorkLeft, type Download } from '../../../src/model/download';
import { Database } from '../../../src/storage/idb/database';
import { createStorage } from '../../../src/storage/idb/storage';
import { recordsIn } from '../../../src/storage/idb/records';
import { DATABASE_NAME, MIGRATIONS, type Migration } from '../../../src/storage/idb/schema';

const URL = 'http://h/f';
const BYTES = Uint8Array.of(1, 2, 3);
const download = {
  ...newDownload({ url: URL, size: 10 }, { listed: true, groups: ['g'], order: 0, addedAt: 0 }).download,
  stored: [{ start: 0, end: 3 }],
};

function open(migrations = MIGRATIONS) {
  const onOutdated = vi.fn();
  const database = new Database(onOutdated, migrations);
  return { database, onOutdated, store: createStorage(database) };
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

test('a removal of version 2 still knows what an Undo must resume', async () => {
  const paused = { urls: [URL], groups: ['site'] };
  const removal = { id: 'r', at: 1, urls: [URL, `${URL}2`], groups: ['site'], paused };
  await open(MIGRATIONS.slice(0, 2)).database.use((db) => db.put('removals', removal as never));
  expect(await open().store.removals()).toEqual([
    { id: 'r', at: 1, keys: removal.urls, groups: ['site'], paused: { keys: [URL], groups: ['site'] } },
  ]);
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

test('a long list reads back the same from its bundles, through any changes and restarts', async () => {
  const keys = Array.from({ length: 1300 }, (_, index) => `${URL}${index}`);
  const step = fc.record({
    action: fc.constantFrom('queued', 'paused', 'complete', 'remove', 'restart'),
    from: fc.nat(300),
    count: fc.constantFrom(1, 150, 1000),
  });
  const summary = (downloads: (Download | undefined)[]) =>
    downloads.flatMap((each) => (each ? `${each.key} ${each.status.state}` : [])).sort();
  const holds = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 5 }), async (steps) => {
    globalThis.indexedDB = new IDBFactory();
    let { database, store } = open();
    const model = new Map<string, Download>();
    for (const { action, from, count } of [{ action: 'queued', from: 0, count: 1200 }, ...steps]) {
      const chosen = keys.slice(from, from + (action === 'complete' ? Math.min(count, 150) : count));
      if (action === 'restart') ({ database, store } = open());
      else if (action === 'remove') {
        await store.commit({ remove: chosen });
        for (const url of chosen) model.delete(url);
      } else {
        const writes = chosen.map((url) => ({
          download: { ...download, key: url, groups: [], status: { state: action } } as Download,
          isNew: !model.has(url),
        }));
        await store.commit({ writes });
        for (const write of writes) model.set(write.download.key, write.download);
      }
      if (count === 1200) expect(await database.use((db) => db.count('downloads'))).toBe(0);
    }
    const all = [...model.values()];
    for (const read of [store.listed(), recordsIn(database).downloads(keys), store.downloads(keys)])
      expect(summary(await read)).toEqual(summary(all));
    expect(summary(await store.working())).toEqual(summary(all.filter(hasWorkLeft)));
    expect(summary(await store.downloadsIn(['paused']))).toEqual(
      summary(all.filter(({ status }) => status.state === 'paused')),
    );
    expect((await store.keys()).sort()).toEqual([...model.keys()].sort());
  });
  await fc.assert(holds, { seed: 1, numRuns: 12 });
}, 60_000);
