import type { IDBPTransaction, StoreNames } from 'idb';
import type { ListOrigin } from '../model/checksum';
import type { Download } from '../model/download';
import type { Group, Member } from '../model/group';
import type { Range } from '../model/range';
import type { Removal } from '../model/removal';
import { withDefaults, type Settings } from '../model/settings';
import type { DownloadState } from '../model/status';
import { Database, type Connection } from './database';
import { keysUnder, type ChunkRecord, type Schema, type StoredChunk } from './schema';

type ReadOnlyConnection = Pick<Connection, Extract<keyof Connection, `${'get' | 'count'}${string}`>> & {
  transaction<Name extends StoreNames<Schema>>(name: Name): IDBPTransaction<Schema, [Name]>;
};

/** The database as the page and saving hold it: only the engine writes. */
export interface Reader {
  use<T>(work: (db: ReadOnlyConnection) => Promise<T>): Promise<T>;
}

export function openReader(onOutdated: () => void): Reader {
  return new Database(onOutdated);
}

/** The downloads that have a row of their own, in no order. */
export function readListed(database: Reader): Promise<Download[]> {
  return database.use((db) => db.getAllFromIndex('downloads', 'row'));
}

export function readDownloads(database: Reader, urls: readonly string[]): Promise<(Download | undefined)[]> {
  return database.use((db) => {
    const { store } = db.transaction('downloads');
    return Promise.all(urls.map((url) => store.get(url)));
  });
}

/** Listed or not. */
export async function readInStates(database: Reader, states: readonly DownloadState[]): Promise<Download[]> {
  const lists = await database.use((db) => {
    const index = db.transaction('downloads').store.index('state');
    return Promise.all(states.map((state) => index.getAll(state)));
  });
  return lists.flat();
}

export function readGroups(database: Reader): Promise<Group[]> {
  return database.use((db) => db.getAll('groups'));
}

/** All of a group's members, or with `url` the places of one download in it. */
export function readMembers(database: Reader, group: string, url?: string): Promise<Member[]> {
  return database.use((db) =>
    db.getAll('members', url === undefined ? keysUnder(group) : keysUnder(group, url)),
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
export async function readChunks(
  database: Reader,
  download: Pick<Download, 'url' | 'generation'>,
  range?: Range,
): Promise<ChunkRecord[]> {
  const chunks = await readStoredChunks(database, download, range);
  return chunks.map((chunk) => ('blob' in chunk ? chunk : { ...chunk, blob: new Blob([chunk.bytes]) }));
}

export function sizeOfChunk(chunk: StoredChunk): number {
  return 'blob' in chunk ? chunk.blob.size : chunk.bytes.length;
}

export function readStoredChunks(
  database: Reader,
  { url, generation }: Pick<Download, 'url' | 'generation'>,
  range: Range = { start: 0, end: Infinity },
): Promise<StoredChunk[]> {
  const between = (start: number, end: number): IDBKeyRange =>
    IDBKeyRange.bound([url, generation, start], [url, generation, end], false, true);
  return database.use(async (db) => {
    if (range.end <= range.start) return [];
    const { store } = db.transaction('chunks');
    const [before, within] = await Promise.all([
      range.start > 0 ? store.openCursor(between(0, range.start), 'prev') : null,
      store.getAll(between(range.start, range.end)),
    ]);
    const reachesIn = before && before.value.start + sizeOfChunk(before.value) > range.start;
    return reachesIn ? [before.value, ...within] : within;
  });
}

export function readRemovals(database: Reader): Promise<Removal[]> {
  return database.use((db) => db.getAll('removals'));
}

/** The downloads of these rows and groups, each once. */
export async function readTargets(
  database: Reader,
  { urls, groups }: Pick<Removal, 'urls' | 'groups'>,
): Promise<Download[]> {
  const members = await Promise.all(groups.map((id) => readMembers(database, id)));
  const keys = new Set([...urls, ...members.flat().map(({ url }) => url)]);
  return (await readDownloads(database, [...keys])).filter((download) => download !== undefined);
}
