// Any range of a download, checked. Everything here throws a `DamagedError` where a byte is missing or altered, and a
// `ChangedError` once the download is no longer the one whose record was passed in.
import { batchesOf } from '../../lib/batches';
import { joinBytes, MiB, type Bytes } from '../../lib/bytes';
import { gapsIn, subtractRanges, type Range, type RangeSet } from '../../lib/range';
import { storedBytes, type Download } from '../../model/download';
import { ChangedError, DamagedError } from '../../model/read-errors';
import type { ByteReader, OpenChunk } from '../../storage/bytes';
import { joinChunks, unbroken } from './join';

/** A slow link leaves many small chunks. Each read and write has a fixed cost, so they are handled in runs. */
export const RUN = { files: 64, bytes: 4 * MiB };
/** Chromium takes 21 KB for each chunk that a page holds, and a large file from a slow link has 100,000. */
const MOST_HELD = 256;
const EVERYTHING: Range = { start: 0, end: Infinity };

/** The range in order, a few MiB at a time, so memory stays flat. It ends where the download does. */
export async function* readRange(
  storage: ByteReader,
  download: Download,
  range = EVERYTHING,
): AsyncGenerator<Bytes> {
  const wanted = within(download, range);
  let current: Promise<Bytes> | undefined;
  for await (const chunks of openPages(storage, download, wanted))
    for (const run of runsOf(chunks)) {
      // A run is read while the one before it is used, and its failure is thrown when its turn comes.
      const next = readRun(download, run, wanted);
      next.catch(() => undefined);
      if (current) yield await current;
      current = next;
    }
  if (current) yield await current;
  storage.releaseChunks?.();
}

/** The range in one piece, for what is small enough to hold. */
export async function readBytes(storage: ByteReader, download: Download, range = EVERYTHING): Promise<Bytes> {
  const parts: Bytes[] = [];
  for await (const part of readRange(storage, download, range)) parts.push(part);
  return joinBytes(parts);
}

/** For `catch`: undefined where the bytes are damaged or the download has changed. */
export function unlessUnreadable(error: unknown): undefined {
  if (!(error instanceof DamagedError || error instanceof ChangedError)) throw error;
}

/** The parts of the range that cannot be read yet. */
export function missingIn({ stored, suspect }: Download, range: Range): RangeSet {
  return gapsIn(subtractRanges(stored, suspect), range);
}

export function within(download: Download, { start, end }: Range): Range {
  return { start, end: Math.min(end, download.total ?? storedBytes(download)) };
}

/** The chunks that hold the range, without a gap, some at a time. */
export async function* openPages(
  storage: ByteReader,
  download: Download,
  { start, end }: Range,
): AsyncGenerator<OpenChunk[]> {
  for (let offset = start; offset < end;) {
    const { chunks, record } = await storage.openChunks(download, { start: offset, end }, MOST_HELD);
    if (!holdsSameBytes(record, download)) throw new ChangedError();
    const page = unbroken(chunks, offset);
    if (page.chunks.length < Math.max(1, chunks.length)) throw damageAt(download, page.end);
    offset = page.end;
    yield chunks;
    storage.releaseChunks?.();
  }
}

/** False once the download has been removed, added again, started over or repaired. */
export function holdsSameBytes(now: Download | undefined, before: Download): boolean {
  return (['addedAt', 'generation', 'rewrites'] as const).every((field) => now?.[field] === before[field]);
}

export function runsOf(chunks: OpenChunk[]): Generator<OpenChunk[]> {
  return batchesOf(chunks, ({ start, end }) => end - start, RUN);
}

/** What a run of neighbouring chunks holds of `range`. */
export async function readRun(download: Download, run: OpenChunk[], range = EVERYTHING): Promise<Bytes> {
  const held = { start: Math.max(range.start, run[0]!.start), end: Math.min(range.end, run.at(-1)!.end) };
  const bytes = await joinChunks(run, held, (chunk) => chunk.read());
  if ('kind' in bytes) throw damageAt(download, bytes.offset);
  return bytes;
}

export function damageAt({ key, generation }: Download, offset: number): DamagedError {
  return new DamagedError({ key, generation, offset });
}
