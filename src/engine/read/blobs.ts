// The quick way to a file in a browser, which copies a Blob itself while a script checks the same bytes.
import { readBlob } from '../../lib/buffers';
import type { Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { Download } from '../../model/download';
import type { ByteReader, OpenChunk } from '../../storage/bytes';
import { damageAt, openPages, readRun, RUN, runsOf, within } from './read';

/** A read is mostly waiting. */
const READS_AT_ONCE = 4;

interface Watch {
  signal: AbortSignal;
  advance(bytes: number): void;
}

/** A Blob that refers to stored chunks. It is not to be trusted until `check` has resolved. */
interface UncheckedBlob {
  blob: Blob;
  check(watch: Watch): Promise<void>;
}

/**
 * The same bytes as `readRange` gives, with the same errors, as a few long Blobs. Undefined where the storage has no
 * Blobs, or the range is so short that one plain read is quicker.
 */
export function blobReader(
  storage: ByteReader,
  download: Download,
  range: Range,
): (() => AsyncGenerator<UncheckedBlob>) | undefined {
  const { start, end } = within(download, range);
  if (!storage.hasBlobs || end - start <= RUN.bytes) return undefined;
  return async function* () {
    for await (const chunks of openPages(storage, download, { start, end })) {
      await Promise.all(chunks.map((chunk) => assertReadable(download, chunk)));
      const first = chunks[0]!.start;
      yield {
        blob: blobOf(chunks).slice(Math.max(0, start - first), end - first),
        check: (watch) => check(download, chunks, watch),
      };
    }
  };
}

function blobOf(chunks: OpenChunk[]): Blob {
  const blobs = chunks.map(({ unchecked }) => unchecked!.blob());
  return blobs.length === 1 ? blobs[0]! : new Blob(blobs);
}

/** Where a chunk's backing file is gone, Chromium's streams hang and do not fail. A plain read does fail. */
function assertReadable(download: Download, chunk: OpenChunk): Promise<unknown> {
  return blobOf([chunk])
    .slice(-1)
    .arrayBuffer()
    .catch(() => Promise.reject(damageAt(download, chunk.start)));
}

async function check(download: Download, chunks: OpenChunk[], { signal, advance }: Watch): Promise<void> {
  const runs = runsOf(chunks);
  async function checkNextRuns(): Promise<void> {
    let into = new Uint8Array(0);
    for (const run of runs) {
      signal.throwIfAborted();
      const blob = blobOf(run);
      if (into.buffer.byteLength < blob.size) into = new Uint8Array(blob.size);
      const bytes = await readBlob(blob, into).catch(() => undefined);
      into = bytes ?? new Uint8Array(0);
      // Reading the chunks one by one tells which is at fault.
      if (!bytes || !(await allMatch(run, bytes))) await readRun(download, run);
      advance(blob.size);
    }
  }
  await Promise.all(Array.from({ length: READS_AT_ONCE }, checkNextRuns));
}

async function allMatch(run: OpenChunk[], bytes: Bytes): Promise<boolean> {
  const first = run[0]!.start;
  for (const { start, end, unchecked } of run)
    if (!(await unchecked!.matches(bytes.subarray(start - first, end - first)))) return false;
  return true;
}
