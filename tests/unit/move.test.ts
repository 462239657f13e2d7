// A move between two addresses, as one between two databases.
import 'fake-indexeddb/auto';
import { openDB, type IDBPDatabase } from 'idb';
import { expect, test } from 'vitest';
import { arrivalAt, undoCutMove, type Arrival } from '../../src/storage/idb/move/arrival';
import { moveOut, NotStored } from '../../src/storage/idb/move/departure';
import { MIGRATIONS } from '../../src/storage/idb/schema';

function open() {
  return openDB(crypto.randomUUID(), 1, {
    async upgrade(db, _from, _to, transaction) {
      db.createObjectStore('later');
      for (const migrate of MIGRATIONS) await migrate(db as never, transaction as never);
    },
  });
}

async function put(db: IDBPDatabase, key: string, bytes: string, starts: number[], groups: string[] = []) {
  await db.put('downloads', { key, groups, bytes });
  for (const start of starts) await db.put('chunks', { bytes }, [key, 0, start]);
  await db.put('later', bytes, key);
  for (const id of groups) {
    await db.put('groups', { id, name: `The ${id}` });
    await db.put('members', { group: id, key, path: key });
  }
}

async function filled() {
  const db = await open();
  await put(db, 'a', 'old', [...Array(200).keys()]);
  await put(db, 'b', 'old', [0, 1], ['set']);
  await put(db, 'c', 'old', [0], ['set']);
  await db.put('bundles', [{ key: 'd' }], ['queued', 'id']);
  await db.put('bodies', 'page', ['b', 'hash']);
  await db.put('later', 'of nobody', 7);
  return db;
}

async function dump(db: IDBPDatabase) {
  const all: string[] = [];
  for (const store of db.objectStoreNames)
    for await (const { key, value } of db.transaction(store).store)
      all.push(JSON.stringify([store, key, value]));
  return all;
}

const move = (from: IDBPDatabase, there: Arrival) => moveOut(from, there, () => undefined);

test('a move that is cut at any call loses nothing, leaves no half, and can be run again', async () => {
  const whole = await dump(await filled());
  for (let cutAt = 1, ended = false; !ended; cutAt++) {
    const [from, to] = [await filled(), await open()];
    let calls = 0;
    const cut = new Proxy(arrivalAt(to), {
      get: (there, name: 'add') => (input: never) =>
        ++calls === cutAt ? Promise.reject(new Error('cut')) : there[name](input),
    });
    ended = await move(from, cut).then(
      () => true,
      () => false,
    );
    await undoCutMove(to);
    expect(new Set([...(await dump(from)), ...(await dump(to))])).toEqual(new Set(whole));
    expect([0, 200, 203]).toContain(await to.count('chunks'));
    expect(await move(from, arrivalAt(to))).toEqual({ alreadyThere: { rows: [], links: [] }, failures: [] });
    expect([await dump(from), await dump(to)]).toEqual([[], whole]);
    expect(ended).toBe(calls < cutAt);
  }
});

test('a link that both hold is mixed with nothing, and its whole group stays', async () => {
  const [from, to] = [await filled(), await open()];
  await put(to, 'b', 'new', [5]);
  expect(await move(from, arrivalAt(to))).toEqual({
    alreadyThere: { rows: ['The set'], links: ['b'] },
    failures: [],
  });
  expect(await to.getAll('chunks', IDBKeyRange.lowerBound(['b']))).toEqual([{ bytes: 'new' }]);
  expect(await to.getAllKeys('downloads')).toEqual(['a', 'b']);
  expect(await from.getAllKeys('downloads')).toEqual(['b', 'c']);
  expect([await from.count('chunks'), await from.count('members'), await from.count('bodies')]).toEqual([
    3, 2, 1,
  ]);
});

test('a job that cannot be stored stays, and the others go', async () => {
  const [from, to] = [await filled(), await open()];
  const there = arrivalAt(to);
  const add: Arrival['add'] = (page) =>
    page.some(({ key }) => `${key}` === 'a,0,99') ? Promise.reject(new NotStored('full')) : there.add(page);
  expect((await move(from, { ...there, add })).failures).toEqual(['full']);
  expect([await from.count('chunks'), await to.count('chunks')]).toEqual([200, 3]);
});

test('settings that are set at the new address win, and those that yield are not deleted', async () => {
  const [from, to] = [await open(), await open()];
  await from.put(
    'settings',
    { downloadsAtOnce: 2, keepAwake: false, hostRules: [{ host: 'a' }] },
    'settings',
  );
  await to.put('settings', { downloadsAtOnce: 7, hostRules: [{ host: 'b' }] }, 'settings');
  await move(from, arrivalAt(to));
  expect(await to.get('settings', 'settings')).toMatchObject({
    downloadsAtOnce: 7,
    keepAwake: false,
    hostRules: [{ host: 'b' }, { host: 'a' }],
  });
  expect(await from.count('settings')).toBe(1);
});
