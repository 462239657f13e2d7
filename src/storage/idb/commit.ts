import type { IDBPTransaction } from 'idb';
import type { Batch } from '../batch';
import type { Chunk } from '../bytes';
import { KiB } from '../../lib/bytes';
import { hasWorkLeft, type Download } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import { ProblemError } from '../../model/problem';
import { applyBundling, type Bundling } from './bundles';
import { chunkBlob, releaseChunkBlobsSoon } from './chunk-blob';
import { xxh64Of } from './chunk-check';
import type { Connection, Database } from './database';
import { keysUnder, type Schema, type StoredChunk } from './schema';
import { groupsAfter, talliedGroups, talliedKeys } from '../tally';

const STORES = [
  'downloads',
  'bundles',
  'chunks',
  'pieces',
  'logs',
  'groups',
  'members',
  'settings',
  'checksumLists',
] as const;
/** Chromium gives deleted chunks' room back some seconds later. */
const ROOM_WAIT_MS = 1000;
const ROOM_ATTEMPTS = 15;
/** Chromium moves a larger record into a Blob anyway. */
const LARGEST_INLINE = 60 * KiB;
type Transaction = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

/** Applies the batch in one transaction, and returns the groups that it changed. */
export async function commitBatch(database: Database, bundling: Bundling): Promise<Group[]> {
  const batch = bundling.rest;
  const writes = batch.writes ?? [];
  // A transaction closes when it waits on anything else, so the chunks are made ready first.
  const records = await Promise.all(
    writes.map(({ download, put = [] }) => Promise.all(put.map((chunk) => recordOf(chunk, download)))),
  );
  const commit = (): Promise<Group[]> => database.use((db) => transact(db, bundling, records));
  const cleared = [
    ...writes.filter(({ clear }) => clear).map(({ download }) => download.key),
    ...(batch.remove ?? []),
  ];
  for (let attempt = 1; ; attempt++) {
    try {
      return await commit();
    } catch (error) {
      const isFull = error instanceof ProblemError && error.problem.kind === 'storage-full';
      if (!isFull || !cleared.length || attempt === ROOM_ATTEMPTS) throw error;
    } finally {
      if (cleared.length) releaseChunkBlobsSoon();
    }
    // Over its quota, an origin may only delete. These chunks are going anyway, and make room for the record.
    await database.use((db) => Promise.all(cleared.map((key) => db.delete('chunks', keysUnder(key)))));
    if (attempt > 1) await new Promise((resolve) => setTimeout(resolve, ROOM_WAIT_MS));
  }
}

async function recordOf(chunk: Chunk, { total = Infinity }: Download): Promise<StoredChunk> {
  const { start, bytes, source } = chunk;
  // A view would be stored with the whole of its buffer.
  const content = total <= LARGEST_INLINE ? { bytes: bytes.slice() } : { blob: chunkBlob(chunk) };
  return { start, source, xxh64: await xxh64Of(bytes), ...content };
}

async function transact(db: Connection, bundling: Bundling, records: StoredChunk[][]): Promise<Group[]> {
  const transaction = db.transaction(STORES, 'readwrite');
  try {
    const [groups] = await Promise.all([apply(transaction, bundling, records), transaction.done]);
    return groups;
  } catch (error) {
    // A full quota shows only as the reason for the abort; each request just says that it was aborted.
    throw transaction.error ?? error;
  }
}

async function apply(
  transaction: Transaction,
  bundling: Bundling,
  records: StoredChunk[][],
): Promise<Group[]> {
  const batch = bundling.rest;
  const [groups] = await Promise.all([
    retally(transaction, batch),
    applyBundling(transaction.objectStore('bundles'), bundling),
  ]);
  const downloads = transaction.objectStore('downloads');
  const chunks = transaction.objectStore('chunks');
  const pieceHashes = transaction.objectStore('pieces');
  const logs = transaction.objectStore('logs');
  const members = transaction.objectStore('members');
  const requests: Promise<unknown>[] = [];
  batch.writes?.forEach(({ download, clear, drop = [], pieces, log }, index) => {
    const { key, generation } = download;
    if (clear) requests.push(chunks.delete(keysUnder(key)));
    for (const start of drop) requests.push(chunks.delete([key, generation, start]));
    for (const record of records[index] ?? [])
      requests.push(chunks.put(record, [key, generation, record.start]));
    if (pieces) requests.push(pieceHashes.put(pieces, key));
    if (log) requests.push(logs.put(log, key));
    requests.push(
      downloads.put({
        ...download,
        row: download.listed ? 1 : undefined,
        work: hasWorkLeft(download) ? 1 : undefined,
      }),
    );
  });
  for (const key of batch.remove ?? []) {
    requests.push(
      downloads.delete(key),
      chunks.delete(keysUnder(key)),
      pieceHashes.delete(key),
      logs.delete(key),
    );
  }
  for (const id of batch.removeGroups ?? []) {
    requests.push(transaction.objectStore('groups').delete(id), members.delete(keysUnder(id)));
  }
  for (const { group, key } of batch.removeMembers ?? [])
    requests.push(members.delete(keysUnder(group, key)));
  for (const member of batch.members ?? []) requests.push(members.put(member));
  for (const group of groups) requests.push(transaction.objectStore('groups').put(group));
  if (batch.settings) requests.push(transaction.objectStore('settings').put(batch.settings, 'settings'));
  if (batch.checksumLists) {
    const lists = transaction.objectStore('checksumLists');
    requests.push(lists.clear(), ...batch.checksumLists.map((list) => lists.put(list)));
  }
  // Otherwise the browser would begin to write only once this thread has heard back from every request.
  transaction.commit();
  await Promise.all(requests);
  return groups;
}

async function retally(transaction: Transaction, batch: Batch): Promise<Group[]> {
  const old = await Promise.all(
    talliedKeys(batch).map((key) => transaction.objectStore('downloads').get(key)),
  );
  const replaced = old.filter((download) => download !== undefined);
  const stored = await Promise.all(
    talliedGroups(batch, replaced).map(
      async (id) => [id, await transaction.objectStore('groups').get(id)] as const,
    ),
  );
  return groupsAfter(batch, replaced, new Map(stored));
}
