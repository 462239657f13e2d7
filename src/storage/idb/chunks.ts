import type { IDBPObjectStore, StoreNames } from 'idb';
import type { Range } from '../../lib/range';
import { together } from '../../lib/waiting';
import type { ByteReader, ChunkOwner, OpenChunk } from '../bytes';
import { releaseChunkBlobsSoon } from './chunk-blob';
import { checkedBytes, passes } from './chunk-check';
import type { Database } from './database';
import type { Schema, StoredChunk } from './schema';

export function bytesIn(database: Database): ByteReader {
  const open = together((wanted: Parameters<ByteReader['openChunks']>[]) =>
    database.use((db) => {
      const transaction = db.transaction(['chunks', 'downloads']);
      const [stored, downloads] = [transaction.objectStore('chunks'), transaction.objectStore('downloads')];
      return Promise.all(
        wanted.map(async ([owner, range, most]) => {
          const [chunks, record] = await Promise.all([
            readChunks(stored, owner, range, most),
            downloads.get(owner.key),
          ]);
          return { chunks: chunks.slice(0, most).map(opened), record };
        }),
      );
    }),
  );
  return {
    chunks: async (owner, range) =>
      (await database.use((db) => readChunks(db.transaction('chunks').store, owner, range))).map((chunk) => ({
        start: chunk.start,
        end: endOf(chunk),
        source: chunk.source,
      })),
    async readChunk({ key, generation }, start, into) {
      const chunk = await database.use((db) => db.get('chunks', [key, generation, start]));
      return chunk && checkedBytes(chunk, into);
    },
    openChunks: async (...wanted) => (await open(wanted))!,
    hasBlobs: true,
    releaseChunks: releaseChunkBlobsSoon,
  };
}

function opened(chunk: StoredChunk): OpenChunk {
  return {
    start: chunk.start,
    end: endOf(chunk),
    read: () => checkedBytes(chunk),
    unchecked: {
      blob: () => ('blob' in chunk ? chunk.blob : new Blob([chunk.bytes])),
      matches: (bytes) => passes(chunk, bytes),
    },
  };
}

/** A Blob in a record is a handle, so this reads none of a large file's bytes. */
async function readChunks<Names extends StoreNames<Schema>[]>(
  store: IDBPObjectStore<Schema, Names, 'chunks'>,
  { key, generation }: ChunkOwner,
  range: Range,
  most?: number,
): Promise<StoredChunk[]> {
  const between = (start: number, end: number): IDBKeyRange =>
    IDBKeyRange.bound([key, generation, start], [key, generation, end], false, true);
  if (range.end <= range.start) return [];
  const [before, within] = await Promise.all([
    range.start > 0 ? store.openCursor(between(0, range.start), 'prev') : null,
    store.getAll(between(range.start, range.end), most),
  ]);
  const reachesIn = before && endOf(before.value) > range.start;
  return reachesIn ? [before.value, ...within] : within;
}

function endOf(chunk: StoredChunk): number {
  return chunk.start + ('blob' in chunk ? chunk.blob.size : chunk.bytes.length);
}
