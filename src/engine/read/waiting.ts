// Any range of a download that may still be unfinished. The errors are those of `read.ts`, and the signal's reason.
import type { Bytes } from '../../lib/bytes';
import { subtractRanges, type Range } from '../../lib/range';
import { isFreed, isWhole, type Download } from '../../model/download';
import { ChangedError } from '../../model/read-errors';
import type { ByteReader } from '../../storage/bytes';
import type { RecordReader } from '../../storage/records';
import { holdsSameBytes, readRange } from './read';

/** How a reader learns that there may be more to read. */
export interface Waiting {
  storage: ByteReader & Pick<RecordReader, 'downloads'>;
  /** Calls `listener` whenever that download has changed or gone. Returns what ends the listening. */
  onChange(key: string, listener: () => void): () => void;
  /** Ends the wait, which otherwise outlasts any pause or problem. */
  signal: AbortSignal;
}

/**
 * The range in order, each part once it is stored and not suspect. It ends where the download does. The bytes are as
 * they were stored, but only `untilWhole` says that they are the right ones.
 */
export async function* readWaiting(
  waiting: Waiting,
  download: Download,
  { start, end }: Range,
): AsyncGenerator<Bytes> {
  for (let offset = start; offset < end;) {
    const isPastEnd = (now: Download): boolean => offset >= (now.total ?? Infinity) || isWhole(now);
    const now = await untilReady(
      waiting,
      download,
      (one) => readableTo(one, offset) > offset || isPastEnd(one),
    );
    const range = { start: offset, end: Math.min(end, readableTo(now, offset)) };
    if (range.end <= offset) return;
    for await (const bytes of readRange(waiting.storage, { ...now, total: range.end }, range)) {
      waiting.signal.throwIfAborted();
      yield bytes;
    }
    offset = range.end;
  }
}

/** The download's record, once every check has passed. */
export function untilWhole(waiting: Waiting, download: Download): Promise<Download> {
  return untilReady(waiting, download, isWhole);
}

/** Where the bytes that can be read from `offset` end. */
function readableTo({ stored, suspect, total = Infinity }: Download, offset: number): number {
  const run = subtractRanges(stored, suspect).find(({ start, end }) => start <= offset && offset < end);
  return Math.min(run?.end ?? offset, total);
}

/** The record, once `isReady` holds for it. What that throws ends the wait. */
export async function untilReady(
  { storage, onChange, signal }: Waiting,
  download: Download,
  isReady: (now: Download) => boolean,
): Promise<Download> {
  let wake = (): void => {};
  const hear = (): void => wake();
  const stopListening = onChange(download.key, hear);
  signal.addEventListener('abort', hear);
  try {
    for (;;) {
      // Made before the record is read, so that no change falls between the two.
      const changed = new Promise<void>((resolve) => (wake = resolve));
      signal.throwIfAborted();
      const [now] = await storage.downloads([download.key]);
      if (!now || !isSameFile(now, download)) throw new ChangedError();
      if (isReady(now)) return now;
      await changed;
    }
  } finally {
    stopListening();
    signal.removeEventListener('abort', hear);
  }
}

/** A reader may have announced the length, so another length is another file. */
function isSameFile(now: Download, before: Download): boolean {
  return holdsSameBytes(now, before) && !isFreed(now) && now.total === (before.total ?? now.total);
}
