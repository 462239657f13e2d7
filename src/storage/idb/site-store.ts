import type { IDBPTransaction } from 'idb';
import { withReap, type Group } from '../../model/jobs/group';
import type { Reap } from '../../model/jobs/reap';
import { bodyKeysOf, holdsBody, newBodyKey, outdatedBodies, tallyAfter, type BodyKey } from '../site-changes';
import type { AddressChange, SiteStore } from '../sites';
import type { Database } from './database';
import { sitesIn } from './site-reader';
import { keysUnder, type Schema } from './schema';

const STORES = ['reaps', 'addresses', 'bodies', 'groups'] as const;
type Transaction = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

/** Reaps, their addresses and their small files on IndexedDB. `onGroups` hears of each group that a commit changed. */
export function createSiteStore(database: Database, onGroups: (groups: Group[]) => void): SiteStore {
  function write<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    return database.use(async (db) => {
      const transaction = db.transaction(STORES, 'readwrite');
      // A full quota shows only as the reason for the abort.
      const [result] = await Promise.all([work(transaction), transaction.done]).catch((error: unknown) =>
        Promise.reject(transaction.error ?? error),
      );
      return result;
    });
  }

  return {
    ...sitesIn(database),
    async sweep() {
      const [ids, groups] = await database.use((db) =>
        Promise.all([db.getAllKeys('reaps'), db.getAllKeys('groups')]),
      );
      for (const id of ids.filter((id) => !groups.includes(id)))
        await write(async (transaction) => {
          const addresses = transaction.objectStore('addresses');
          await dropBodies(transaction, id, (await addresses.getAll(keysUnder(id))).flatMap(bodyKeysOf));
          await Promise.all([addresses.delete(keysUnder(id)), transaction.objectStore('reaps').delete(id)]);
        });
    },
    commit: async (reap, changes) =>
      onGroups(await write((transaction) => apply(transaction, reap, changes))),
    async announce(reap) {
      const group = await database.use((db) => db.get('groups', reap.id));
      if (group) onGroups([withReap(group, reap)]);
    },
  };
}

async function apply(
  transaction: Transaction,
  reap: Reap,
  changes: readonly AddressChange[],
): Promise<Group[]> {
  const stored = await transaction.objectStore('groups').get(reap.id);
  if (!stored) return [];
  const addresses = transaction.objectStore('addresses');
  const bodies = transaction.objectStore('bodies');
  const requests: Promise<unknown>[] = [];
  for (const change of changes) {
    const { was, now, bytes } = change;
    if (now) requests.push(addresses.put(now));
    else if (was) requests.push(addresses.delete([reap.id, was.url]));
    const key = newBodyKey(change);
    if (key && bytes) requests.push(bodies.put(bytes, key));
  }
  const group = withReap({ ...stored, tally: tallyAfter(stored.tally, changes) }, reap);
  await Promise.all([
    ...requests,
    dropBodies(transaction, reap.id, outdatedBodies(changes)),
    transaction.objectStore('reaps').put(reap),
    transaction.objectStore('groups').put(group),
  ]);
  return [group];
}

/** Deletes those that no other reap holds. */
async function dropBodies(transaction: Transaction, id: string, keys: BodyKey[]): Promise<void> {
  if (keys.length === 0) return;
  const others = (await transaction.objectStore('reaps').getAllKeys()).filter((other) => other !== id);
  await Promise.all(
    keys.map(async ([url, sha256]) => {
      const theirs = await Promise.all(
        others.map((other) => transaction.objectStore('addresses').get([other, url])),
      );
      if (!theirs.some((address) => holdsBody(address, sha256)))
        await transaction.objectStore('bodies').delete([url, sha256]);
    }),
  );
}
