import type { DBSchema, IDBPDatabase, IDBPTransaction, StoreNames } from 'idb';
import type { Bytes } from '../../lib/bytes';
import type { StoredCookie } from '../../model/net/cookie';
import type { ChecksumList, PieceHashes } from '../../model/checksum';
import type { Download } from '../../model/download';
import type { Group, Member } from '../../model/jobs/group';
import type { LogEntry } from '../../model/live';
import type { Reap } from '../../model/jobs/reap';
import type { Address } from '../../model/jobs/reap-address';
import type { Removal } from '../../model/removal';
import type { Settings } from '../../model/settings';
import type { DownloadState } from '../../model/status';
import { upgradeJobs } from './migrations/jobs-version-2';
import { upgradeReaps, type Upgrade } from './migrations/reap-version-1';
import { fromVersion1 } from './migrations/version-1';
import { cookiesOfVersion1 } from './migrations/version-1-cookies';
import { renameKeys } from './migrations/version-2';

export type ChunkKey = [key: string, generation: number, offset: number];

/** Every download in a bundle is in the same state. */
export type BundleKey = [state: DownloadState, id: string];

/** Chunks from version 1 have a CRC-32, which takes six times as long to work out. */
export type ChunkCheck = { xxh64: string } | { crc: string };

type ChunkFacts = ChunkCheck & { start: number; source: number };

/** A small file's bytes stand in its record, since each Blob is a file of its own on disk. */
export type StoredChunk = ChunkFacts & ({ blob: Blob } | { bytes: Bytes });

/** IndexedDB cannot index a boolean, so `row` repeats `listed`, and `work` `hasWorkLeft`, in a form that it can. */
export type DownloadRecord = Download & { row?: 1; work?: 1 };

export interface Schema extends DBSchema {
  downloads: { key: string; value: DownloadRecord; indexes: { state: DownloadState; row: 1; work: 1 } };
  bundles: { key: BundleKey; value: Download[] };
  chunks: { key: ChunkKey; value: StoredChunk };
  pieces: { key: string; value: PieceHashes };
  logs: { key: string; value: LogEntry[] };
  groups: { key: string; value: Group };
  members: { key: [group: string, key: string, path: string]; value: Member };
  cookies: { key: [domain: string, path: string, name: string]; value: StoredCookie };
  reaps: { key: string; value: Reap };
  addresses: { key: [reap: string, url: string]; value: Address; indexes: Record<string, IDBValidKey> };
  /** A reap's pages and small files. */
  bodies: { key: [url: string, sha256: string]; value: Bytes };
  removals: { key: string; value: Removal };
  checksumLists: { key: [importedAt: number, name: string]; value: ChecksumList };
  settings: { key: 'settings'; value: Partial<Settings> };
}

export type Migration = (
  db: IDBPDatabase<Schema>,
  transaction: IDBPTransaction<Schema, StoreNames<Schema>[], 'versionchange'>,
) => void | Promise<void>;

export const DATABASE_NAME = 'keepbytes';

const toVersion2: Migration = async (db, transaction) => {
  const cookies = db.createObjectStore('cookies', { keyPath: ['domain', 'path', 'name'] });
  for (const reap of await transaction.objectStore('reaps').getAll())
    for (const cookie of cookiesOfVersion1(reap, Date.now())) await cookies.put(cookie);
  db.createObjectStore('checksumLists', { keyPath: ['importedAt', 'name'] });
  db.createObjectStore('bundles');
  db.createObjectStore('removals', { keyPath: 'id' });
  await upgradeReaps(transaction as unknown as Upgrade);
  const downloads = transaction.objectStore('downloads');
  downloads.deleteIndex('state');
  downloads.createIndex('state', 'status.state');
  for await (const cursor of downloads) await cursor.update(fromVersion1(cursor.value));
};

const toVersion3: Migration = async (_db, transaction) => {
  await renameKeys(transaction as unknown as Upgrade);
  await upgradeJobs(transaction as unknown as Upgrade);
};

/** Step `n` takes the schema from version `n` to `n + 1`. A released step never changes. */
export const MIGRATIONS: readonly Migration[] = [
  (db: IDBPDatabase<Schema>): void => {
    const downloads = db.createObjectStore('downloads', { keyPath: 'url' });
    downloads.createIndex('state', 'state');
    downloads.createIndex('row', 'row');
    downloads.createIndex('work', 'work');
    db.createObjectStore('chunks');
    db.createObjectStore('pieces');
    db.createObjectStore('logs');
    db.createObjectStore('groups', { keyPath: 'id' });
    db.createObjectStore('members', { keyPath: ['group', 'url', 'path'] });
    db.createObjectStore('reaps', { keyPath: 'id' });
    const addresses = db.createObjectStore('addresses', { keyPath: ['reap', 'url'] });
    addresses.createIndex('frontier', ['reap', 'waitsOn', 'depth']);
    addresses.createIndex('outcome', ['reap', 'outcome']);
    db.createObjectStore('settings');
  },
  toVersion2,
  toVersion3,
];

/** Every array key that begins with `head`. An array sorts after any number or string. */
export function keysUnder(...head: (string | number)[]): IDBKeyRange {
  return IDBKeyRange.bound(head, [...head, []]);
}
