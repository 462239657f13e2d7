import { readBlob } from '../lib/buffers';
import { joinBytes, MiB, type Bytes } from '../lib/bytes';
import { storedBytes, type Download } from '../model/download';
import { releaseChunkBlobsSoon } from '../storage/idb/chunk-blob';
import { checkedBytes, passes } from '../storage/idb/chunk-check';
import { readChunks, readDownloads, sizeOfChunk, type Reader } from '../storage/idb/reads';
import type { StoredChunk } from '../storage/idb/schema';
import { batchesOf } from '../lib/batches';
import { ChangedError, DamagedError, idOf, type Entry, type RowFile, type Stored, type Watch } from './entry';

/** A slow link leaves many small chunks. Each read and write has a fixed cost, so they are handled in runs. */
const RUN = { files: 64, bytes: 4 * MiB };
/** A read is mostly waiting. */
const READS_AT_ONCE = 4;
/** Chromium takes 21 KB for each chunk that a page holds, and a large file from a slow link has 100,000. */
const MOST_HELD = 256;
const blobOf = (chunk: StoredChunk): Blob => ('blob' in chunk ? chunk.blob : new Blob([chunk.bytes]));
const blobOfAll = (chunks: StoredChunk[]): Blob =>
  chunks.length === 1 ? blobOf(chunks[0]!) : new Blob(chunks.map(blobOf));

/** A download's first `size` bytes. Reading throws a `DamagedError` at a chunk that fails its check. */
export function storedEntry(
  database: Reader,
  download: Download,
  path = download.name,
  size = download.total ?? storedBytes(download),
): Entry & { size: number } {
  const damageAt = (offset: number): DamagedError =>
    new DamagedError({ key: download.key, generation: download.generation, offset });

  /** The chunks in order, some at a time. */
  async function* unbrokenChunks(): AsyncGenerator<StoredChunk[]> {
    for (let offset = 0; offset < size;) {
      const chunks = await readChunks(database, download, { start: offset, end: size }, MOST_HELD);
      if (offset > 0 && !(await isUnchanged(database, download))) throw new ChangedError();
      if (chunks.length === 0) throw damageAt(offset);
      for (const chunk of chunks) {
        if (chunk.start !== offset) throw damageAt(offset);
        offset += sizeOfChunk(chunk);
      }
      yield chunks;
      releaseChunkBlobsSoon();
    }
  }

  async function bytesOf(run: StoredChunk[]): Promise<Bytes> {
    const parts = await Promise.all(run.map((chunk) => checkedBytes(chunk)));
    const damaged = run[parts.indexOf(undefined)];
    if (damaged) throw damageAt(damaged.start);
    return joinBytes(parts as Bytes[]).subarray(0, size - (run[0]?.start ?? 0));
  }

  async function check(chunks: StoredChunk[], watch: Watch): Promise<void> {
    const runs = batchesOf(chunks, sizeOfChunk, RUN);
    await Promise.all(Array.from({ length: READS_AT_ONCE }, () => checkEach(runs, watch)));
  }

  async function checkEach(runs: Iterable<StoredChunk[]>, { signal, advance }: Watch): Promise<void> {
    let into = new Uint8Array(0);
    for (const run of runs) {
      signal.throwIfAborted();
      const blob = blobOfAll(run);
      if (into.buffer.byteLength < blob.size) into = new Uint8Array(blob.size);
      const bytes = await readBlob(blob, into).catch(() => undefined);
      into = bytes ?? new Uint8Array(0);
      // Reading the chunks one by one tells which is at fault.
      if (!bytes || !(await allMatch(run, bytes))) await bytesOf(run);
      advance(blob.size);
    }
  }

  async function storedOf(chunks: StoredChunk[]): Promise<Stored> {
    // Where a chunk's backing file is gone, Chromium's streams hang and do not fail. A plain read does fail.
    await Promise.all(
      chunks.map((chunk) =>
        blobOf(chunk)
          .slice(-1)
          .arrayBuffer()
          .catch(() => Promise.reject(damageAt(chunk.start))),
      ),
    );
    return {
      blob: blobOfAll(chunks).slice(0, size - chunks[0]!.start),
      check: (watch) => check(chunks, watch),
    };
  }

  async function* stored(): AsyncGenerator<Stored> {
    for await (const chunks of unbrokenChunks()) yield storedOf(chunks);
  }

  return {
    path,
    size,
    id: idOf(download),
    async *read() {
      let current: Promise<Bytes> | undefined;
      for await (const chunks of unbrokenChunks())
        for (const run of batchesOf(chunks, sizeOfChunk, RUN)) {
          // A run is read while the one before it is written, and its failure is thrown when its turn comes.
          const next = bytesOf(run);
          next.catch(() => undefined);
          if (current) yield await current;
          current = next;
        }
      if (current) yield await current;
      releaseChunkBlobsSoon();
    },
    // A small file is soonest done with one read.
    stored: size > RUN.bytes ? stored : undefined,
  };
}

/** The whole download, which counts as saved for that row once it is written. */
export function entryOf(database: Reader, file: RowFile): Entry {
  return { ...storedEntry(database, file.download, file.path), holds: [file] };
}

async function isUnchanged(database: Reader, download: Download): Promise<boolean> {
  const [now] = await readDownloads(database, [download.key]);
  return (['addedAt', 'generation', 'rewrites'] as const).every((field) => now?.[field] === download[field]);
}

async function allMatch(run: StoredChunk[], bytes: Bytes): Promise<boolean> {
  let offset = 0;
  for (const chunk of run)
    if (!(await passes(chunk, bytes.subarray(offset, (offset += sizeOfChunk(chunk)))))) return false;
  return true;
}
