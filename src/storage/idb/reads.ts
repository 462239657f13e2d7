import type { IDBPObjectStore, IDBPTransaction, StoreNames } from 'idb';
import type { ListOrigin } from '../../model/checksum';
import type { Download } from '../../model/download';
import type { Group, Member } from '../../model/jobs/group';
import type { Range } from '../../lib/range';
import type { Removal } from '../../model/removal';
import { withDefaults, type Settings } from '../../model/settings';
import { WORKING_STATES, type DownloadState } from '../../model/status';
import { Database, type Connection } from './database';
import { keysUnder, type BundleKey, type Schema, type StoredChunk } from './schema';

type ReadOnlyConnection = Pick<Connection, Extract<keyof Connection, `${'get' | 'count'}${string}`>> & {
  transaction<Name extends StoreNames<Schema>>(name: Name): IDBPTransaction<Schema, [Name]>;
  transaction<Names extends StoreNames<Schema>[]>(names: Names): IDBPTransaction<Schema, Names>;
};

/** The database as the page and saving hold it: only the engine writes. */
export interface Reader {
  use<T>(work: (db: ReadOnlyConnection) => Promise<T>): Promise<T>;
}

export function openReader(onOutdated: () => void): Reader {
  return new Database(onOutdated);
}

/** Listing every key is quicker than asking for this many that are not there. */
const MANY_KEYS = 1000;

type Downloads = IDBPObjectStore<Schema, ['downloads', 'bundles'], 'downloads'>;

/** Reads records and the bundles in `ranges` together, since a download may move from one to the other. */
function withBundled(
  database: Reader,
  read: (downloads: Downloads) => Promise<Download[]>[],
  ranges: (IDBKeyRange | undefined)[],
): Promise<Download[]> {
  return database.use(async (db) => {
    const transaction = db.transaction(['downloads', 'bundles']);
    const bundled = ranges.map(async (range) =>
      (await transaction.objectStore('bundles').getAll(range)).flat(),
    );
    return (await Promise.all([...read(transaction.objectStore('downloads')), ...bundled])).flat();
  });
}

/** The downloads that have a row of their own, in no order. */
export function readListed(database: Reader): Promise<Download[]> {
  return withBundled(database, (downloads) => [downloads.index('row').getAll()], [undefined]);
}

export function readWorking(database: Reader): Promise<Download[]> {
  const ranges = WORKING_STATES.map((state) => keysUnder(state));
  return withBundled(database, (downloads) => [downloads.index('work').getAll()], ranges);
}

/** Listed or not. */
export function readInStates(database: Reader, states: readonly DownloadState[]): Promise<Download[]> {
  const ranges = states.map((state) => keysUnder(state));
  return withBundled(
    database,
    (downloads) => states.map((state) => downloads.index('state').getAll(state)),
    ranges,
  );
}

/** Without `bundleKeys`, every bundle is searched for a download that has no record. */
export function readDownloads(
  database: Reader,
  keys: readonly string[],
  bundleKeys?: ReadonlyMap<string, BundleKey>,
): Promise<(Download | undefined)[]> {
  return database.use(async (db) => {
    const transaction = db.transaction(['downloads', 'bundles']);
    const [downloads, bundles] = [transaction.objectStore('downloads'), transaction.objectStore('bundles')];
    const there = new Set(keys.length < MANY_KEYS ? keys : await downloads.getAllKeys());
    const records = await Promise.all(keys.map((key) => (there.has(key) ? downloads.get(key) : undefined)));
    const missing = keys.filter((_, index) => !records[index]);
    if (missing.length === 0) return records;
    const holding = bundleKeys && [...new Set(missing.map((key) => bundleKeys.get(key)))];
    const found = await (holding
      ? Promise.all(holding.map((key) => key && bundles.get(key)))
      : bundles.getAll());
    const bundled = new Map(found.flatMap((bundle) => bundle ?? []).map((each) => [each.key, each]));
    return keys.map((key, index) => records[index] ?? bundled.get(key));
  });
}

export function readGroups(database: Reader): Promise<Group[]> {
  return database.use((db) => db.getAll('groups'));
}

/** All of a group's members, or with `key` the places of one download in it. */
export function readMembers(database: Reader, group: string, key?: string): Promise<Member[]> {
  return database.use((db) =>
    db.getAll('members', key === undefined ? keysUnder(group) : keysUnder(group, key)),
  );
}

export async function readChecksumOrigins(database: Reader): Promise<ListOrigin[]> {
  const keys = await database.use((db) => db.getAllKeys('checksumLists'));
  return keys.map(([importedAt, name]) => ({ importedAt, name }));
}

export async function readSettings(database: Reader): Promise<Settings> {
  const stored = await database.use((db) => db.get('settings', 'settings'));
  return withDefaults(stored);
}

/**
 * The chunks that hold any byte of `range`, in order. Their blobs are handles, so no byte is read: pass each to
 * `checkedBytes` before trusting it, and see that each starts where the last one ended.
 */
export function readChunks(
  database: Reader,
  { key, generation }: Pick<Download, 'key' | 'generation'>,
  range: Range = { start: 0, end: Infinity },
  most?: number,
): Promise<StoredChunk[]> {
  const between = (start: number, end: number): IDBKeyRange =>
    IDBKeyRange.bound([key, generation, start], [key, generation, end], false, true);
  return database.use(async (db) => {
    if (range.end <= range.start) return [];
    const { store } = db.transaction('chunks');
    const [before, within] = await Promise.all([
      range.start > 0 ? store.openCursor(between(0, range.start), 'prev') : null,
      store.getAll(between(range.start, range.end), most),
    ]);
    const reachesIn = before && before.value.start + sizeOfChunk(before.value) > range.start;
    return reachesIn ? [before.value, ...within] : within;
  });
}

export function sizeOfChunk(chunk: StoredChunk): number {
  return 'blob' in chunk ? chunk.blob.size : chunk.bytes.length;
}

export function readRemovals(database: Reader): Promise<Removal[]> {
  return database.use((db) => db.getAll('removals'));
}

/** The downloads of these rows and groups, each once. */
export async function readTargets(
  database: Reader,
  { keys, groups }: Pick<Removal, 'keys' | 'groups'>,
): Promise<Download[]> {
  const members = await Promise.all(groups.map((id) => readMembers(database, id)));
  const all = new Set([...keys, ...members.flat().map(({ key }) => key)]);
  return (await readDownloads(database, [...all])).filter((download) => download !== undefined);
}
