import { readBlob } from '../model/buffers';
import { joinBytes, MiB, type Bytes } from '../model/bytes';
import { storedBytes, type Download } from '../model/download';
import { releaseChunkBlobsSoon } from '../store/chunk-blob';
import { checkedBytes, passes } from '../store/chunk-check';
import { readChunks, sizeOfChunk, type Reader } from '../store/reads';
import type { StoredChunk } from '../store/schema';
import { batchesOf } from './batches';
import { DamagedError, idOf, type Entry, type RowFile, type Stored, type Watch } from './entry';

/** A slow link leaves many small chunks. Each read and write has a fixed cost, so they are handled in runs. */
const RUN = { files: 64, bytes: 4 * MiB };
/** A read is mostly waiting. */
const READS_AT_ONCE = 4;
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
    new DamagedError({ url: download.url, generation: download.generation, offset });

  async function unbrokenChunks(): Promise<StoredChunk[]> {
    const chunks = await readChunks(database, download, { start: 0, end: size });
    let offset = 0;
    for (const chunk of chunks) {
      if (chunk.start !== offset) throw damageAt(offset);
      offset += sizeOfChunk(chunk);
    }
    if (offset < size) throw damageAt(offset);
    return chunks;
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
    releaseChunkBlobsSoon();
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

  async function stored(): Promise<Stored> {
    const chunks = await unbrokenChunks();
    // Where a chunk's backing file is gone, Chromium's streams hang and do not fail. A plain read does fail.
    await Promise.all(
      chunks.map((chunk) =>
        blobOf(chunk)
          .slice(-1)
          .arrayBuffer()
          .catch(() => Promise.reject(damageAt(chunk.start))),
      ),
    );
    return { blob: blobOfAll(chunks).slice(0, size), check: (watch) => check(chunks, watch) };
  }

  return {
    path,
    size,
    id: idOf(download),
    async *read() {
      let current: Promise<Bytes> | undefined;
      for (const run of batchesOf(await unbrokenChunks(), sizeOfChunk, RUN)) {
        // A run is read while the one before it is written, and its failure is thrown when its turn comes.
        const next = bytesOf(run);
        next.catch(() => undefined);
        if (current) yield await current;
        current = next;
      }
      if (size > 0) yield await current!;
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

async function allMatch(run: StoredChunk[], bytes: Bytes): Promise<boolean> {
  let offset = 0;
  for (const chunk of run)
    if (!(await passes(chunk, bytes.subarray(offset, (offset += sizeOfChunk(chunk)))))) return false;
  return true;
}
