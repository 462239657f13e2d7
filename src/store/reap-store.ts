import type { IDBPTransaction } from 'idb';
import type { Group } from '../model/group';
import { originOf, type Address, type Reap } from '../model/reap';
import type { ReapStore } from '../model/reap-store';
import type { Database } from './database';
import { keysUnder, type AddressRecord, type Schema } from './schema';

const STORES = ['reaps', 'addresses', 'groups'] as const;
type Transaction = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

const PAGE = 1000;

/** Reaps and their addresses on IndexedDB. `onGroups` hears of each group whose crawl a commit changed. */
export function createReapStore(database: Database, onGroups: (groups: Group[]) => void): ReapStore {
  /** `work` returns the reap to store beside what it wrote. */
  async function write(work: (transaction: Transaction) => Promise<Reap>): Promise<Reap> {
    const [{ reap, group }] = await database.use(async (db) => {
      const transaction = db.transaction(STORES, 'readwrite');
      const writing = work(transaction).then((changed) => putReap(transaction, changed));
      // A full quota shows only as the reason for the abort.
      return Promise.all([writing, transaction.done]).catch((error: unknown) =>
        Promise.reject(transaction.error ?? error),
      );
    });
    if (group) onGroups([group]);
    return reap;
  }

  return {
    reaps: () => database.use((db) => db.getAll('reaps')),
    sweep: () =>
      database.use(async (db) => {
        const [ids, groups] = await Promise.all([db.getAllKeys('reaps'), db.getAllKeys('groups')]);
        for (const id of ids.filter((id) => !groups.includes(id))) {
          await db.delete('addresses', keysUnder(id));
          await db.delete('reaps', id);
        }
      }),
    addresses: (id, urls) =>
      database.use((db) => {
        const { store } = db.transaction('addresses');
        return Promise.all(urls.map((url) => store.get([id, url])));
      }),
    frontier: (id, origin, count) =>
      database.use(async (db) => {
        // Chromium clears outdated index entries only in a writing transaction. Each read would pass over them all.
        const { store, done } = db.transaction('addresses', 'readwrite');
        const [waiting] = await Promise.all([
          store.index('frontier').getAll(keysUnder(id, origin), count),
          done,
        ]);
        return waiting;
      }),
    origins: (id) =>
      database.use(async (db) => {
        const origins: string[] = [];
        let cursor = await db.transaction('addresses').store.index('frontier').openKeyCursor(keysUnder(id));
        for (; cursor; cursor = await cursor.continue([id, cursor.key[1], Infinity]))
          origins.push(cursor.key[1]);
        return origins;
      }),
    countFrom: (id, prefix) =>
      database.use((db) => db.count('addresses', IDBKeyRange.bound([id, prefix], [id, `${prefix}\uffff`]))),
    async commit(reap, addresses = [], dropped = []) {
      await write(async (transaction) => {
        const store = transaction.objectStore('addresses');
        await Promise.all([
          ...addresses.map((address) => store.put(recordOf(address))),
          ...dropped.map(({ url }) => store.delete([reap.id, url])),
        ]);
        return reap;
      });
    },
    restart: (reap) =>
      write(async (transaction) => {
        const { id, start } = reap;
        const reopened = await reopenAddresses(transaction, id);
        const addresses = transaction.objectStore('addresses');
        const known = await addresses.get([id, start]);
        await addresses.put(recordOf({ reap: id, url: start, role: 'start', depth: 0, kept: known?.kept }));
        return { ...reap, counts: { waiting: reopened + (known ? 0 : 1) } };
      }),
    async announce(reap) {
      const group = await database.use((db) => db.get('groups', reap.id));
      if (group) onGroups([withCrawl(group, reap)]);
    },
  };
}

function recordOf(address: Address): AddressRecord {
  return { ...address, waitsOn: address.outcome ? undefined : originOf(address.url) };
}

function withCrawl(group: Group, reap: Reap): Group {
  const { state, problem, counts, crawlDelayMs, run, root, options } = reap;
  return { ...group, crawl: { state, problem, counts, crawlDelayMs, run, root, purpose: options.purpose } };
}

async function putReap(transaction: Transaction, reap: Reap): Promise<{ reap: Reap; group?: Group }> {
  const groups = transaction.objectStore('groups');
  const stored = await groups.get(reap.id);
  const group = stored && withCrawl(stored, reap);
  await Promise.all([transaction.objectStore('reaps').put(reap), group && groups.put(group)]);
  return { reap, group };
}

/** Returns how many are in the frontier. */
async function reopenAddresses(transaction: Transaction, id: string): Promise<number> {
  const addresses = transaction.objectStore('addresses');
  let waiting = 0;
  for (let after = ''; ;) {
    const page = await addresses.getAll(IDBKeyRange.bound([id, after], [id, []], true), PAGE);
    await Promise.all(
      page.map(({ reap, url, role, depth, from, kept }) => {
        if (!kept) return addresses.delete([id, url]);
        waiting++;
        return addresses.put(recordOf({ reap, url, role, depth, from, kept }));
      }),
    );
    const last = page.at(-1);
    if (!last) return waiting;
    after = last.url;
  }
}
