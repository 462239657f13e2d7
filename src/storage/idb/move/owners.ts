// What belongs together in the database. A record belongs to the download or group that its key begins with,
// whichever store it is in, so a new store or field moves without being named here.
import type { IDBPDatabase, IDBPObjectStore } from 'idb';
import type { Download } from '../../../model/download';
import { groupBy } from '../../../lib/group-by';
import type { Removal } from '../../../model/removal';
import { keysUnder } from '../schema';

export interface StoredRecord {
  store: string;
  key: IDBValidKey;
  value: unknown;
}

/** Downloads and groups that refer to each other, and so move together or not at all. */
export interface Job {
  owners: string[];
  roots: Omit<StoredRecord, 'value'>[];
}

/** The stores whose records make a job exist, and the owners that each record ties together. */
const ROOTS: Record<string, (value: never) => string[]> = {
  downloads: ({ key, groups }: Download) => [key, ...groups],
  bundles: (bundle: Download[]) => bundle.map(({ key }) => key),
  groups: ({ id }: { id: string }) => [id],
  reaps: ({ id }: { id: string }) => [id],
  removals: ({ id, keys, groups }: Removal) => [id, ...keys, ...groups],
};
/** Several reaps may use one of its records, and equal keys mean equal bytes. */
const BY_CONTENT = 'bodies';
export const PAGE = 32;

export const storesOf = (db: IDBPDatabase): string[] => [...db.objectStoreNames];
export const isRoot = (store: string): boolean => store in ROOTS;

/** Whom the record belongs to, if that is a download or a group. */
export function ownerOf({ store, key }: Omit<StoredRecord, 'value'>): string | undefined {
  const head = Array.isArray(key) ? key[0] : key;
  return store !== BY_CONTENT && typeof head === 'string' ? head : undefined;
}

export const rangesOf = (owner: string): IDBKeyRange[] => [IDBKeyRange.only(owner), keysUnder(owner)];

/** Reads a page at a time, so that the caller may wait in between. */
export async function* entriesIn(
  db: IDBPDatabase,
  store: string,
  range?: IDBKeyRange,
): AsyncGenerator<StoredRecord> {
  for (let rest = range; ;) {
    const source = db.transaction(store).store;
    const [keys, values] = await Promise.all([source.getAllKeys(rest, PAGE), source.getAll(rest, PAGE)]);
    yield* keys.map((key, index) => ({ store, key, value: values[index] }));
    if (keys.length < PAGE) return;
    const last = keys.at(-1);
    rest = range ? IDBKeyRange.bound(last, range.upper, true) : IDBKeyRange.lowerBound(last, true);
  }
}

export async function jobsIn(db: IDBPDatabase): Promise<Job[]> {
  const parents = new Map<string, string>();
  function topOf(owner: string): string {
    let top = owner;
    for (let above; (above = parents.get(top) ?? top) !== top;) top = above;
    parents.set(owner, top);
    return top;
  }

  const roots: (Job['roots'][number] & { owner: string })[] = [];
  for (const [store, ownersOf] of Object.entries(ROOTS))
    for await (const { key, value } of entriesIn(db, store)) {
      const owners = ownersOf(value as never);
      const owner = owners.at(-1);
      if (owner === undefined) continue;
      for (const other of owners) parents.set(topOf(other), topOf(owner));
      roots.push({ store, key, owner });
    }
  const rootsOf = groupBy(roots, ({ owner }) => topOf(owner));
  return Array.from(groupBy([...parents.keys()], topOf), ([top, owners]) => ({
    owners,
    roots: rootsOf.get(top) ?? [],
  }));
}

/** Writes in one transaction, which is on the disk when this resolves. */
export async function writeSafely(
  db: IDBPDatabase,
  work: (
    store: (name: string) => IDBPObjectStore<unknown, string[], string, 'readwrite'>,
  ) => Promise<unknown>[],
): Promise<void> {
  const transaction = db.transaction(storesOf(db), 'readwrite', { durability: 'strict' });
  // A full quota shows only as the reason for the abort.
  await Promise.all([transaction.done, ...work((name) => transaction.objectStore(name))]).catch(
    (error: unknown) => Promise.reject(transaction.error ?? error),
  );
}
