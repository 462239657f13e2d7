import { MiB, sameBytes, type Bytes } from '../lib/bytes';
import type { Download } from '../model/download';

/** A download as one row lists it: a group's, or without one its own. */
export interface RowFile {
  download: Download;
  path: string;
  group?: string;
  /** It is written under `path` inside the entry that holds it. */
  zipped?: boolean;
}

/** A file to be written, wherever its bytes come from. */
export interface Entry {
  /** `/`-separated. Whatever writes it makes it safe. */
  path: string;
  /** Absent where it is known only at the end, as for a ZIP. */
  size?: number;
  /** Names this one fetching of its bytes, so that a save can be known again after a crash. */
  id?: string;
  /** Throws rather than end when a byte is in doubt. A folder that has a file of this name calls it twice. */
  read(): AsyncIterable<Bytes>;
  /** The same bytes in long parts, for a writer that can check them beside its writing. */
  stored?(): AsyncIterable<Stored>;
  /** What counts as saved once it is written. */
  holds?: readonly RowFile[];
  /** For an entry that is of no use under another name: whether it may replace this file without asking. */
  replaces?(existing: File, path: string): Promise<boolean>;
}

/** A Blob that refers to stored chunks. It is not to be trusted until `check` has resolved. */
export interface Stored {
  blob: Blob;
  check(watch: Watch): Promise<void>;
}

export type Entries = AsyncIterable<Entry> | Iterable<Entry>;

/** How a save is followed and cancelled. */
export interface Watch {
  signal: AbortSignal;
  advance(bytes: number): void;
  /** Every byte is written, and the browser is committing the file. Settles as `closed` does. */
  closing?(bytes: number, closed: Promise<void>): Promise<void>;
}

export const UNWATCHED: Watch = { signal: new AbortController().signal, advance: () => {} };

export function idOf({ key, addedAt, generation, version }: Download): string {
  return [key, addedAt, generation, version?.seenAt].join();
}

/** The folder is there, but the browser cannot make this path in it. */
export class PathError extends Error {
  constructor(readonly path: string) {
    super(`The browser cannot make the path ${path}`);
  }
}

const SLICE = 4 * MiB;

export function blobEntry(path: string, blob: Blob): Entry & { size: number } {
  return {
    path,
    size: blob.size,
    async *read() {
      for (let start = 0; start < blob.size; start += SLICE)
        yield new Uint8Array(await blob.slice(start, start + SLICE).arrayBuffer());
    },
  };
}

export async function* watched(parts: AsyncIterable<Bytes>, watch: Watch): AsyncGenerator<Bytes> {
  for await (const part of parts) {
    watch.signal.throwIfAborted();
    // Writing may hand a buffer over, which empties it.
    const { length } = part;
    yield part;
    watch.advance(length);
  }
}

/** What the file is to the entry. Only the same content counts as progress. */
export async function compare(
  entry: Entry,
  file: Blob,
  watch = UNWATCHED,
): Promise<'same' | 'beginning' | 'other'> {
  let offset = 0;
  for await (const bytes of watched(entry.read(), watch)) {
    const theirs = new Uint8Array(await file.slice(offset, offset + bytes.length).arrayBuffer());
    if (!sameBytes(bytes, theirs)) {
      watch.advance(-offset);
      return sameBytes(bytes.subarray(0, theirs.length), theirs) ? 'beginning' : 'other';
    }
    offset += bytes.length;
  }
  return offset === file.size ? 'same' : 'other';
}

/** The whole entry, checked. Its bytes stay on disk: it refers to stored chunks, or the browser keeps it there. */
export async function blobOf(entry: Entry, watch: Watch): Promise<Blob> {
  if (entry.stored) {
    const parts: Blob[] = [];
    for await (const { blob, check } of entry.stored()) parts.push(await check(watch).then(() => blob));
    return new Blob(parts);
  }
  let failure: unknown;
  const stream = streamOf(watched(entry.read(), watch), (error) => (failure = error));
  // The browser reports a failed stream as a network error, which hides the cause.
  return new Response(stream).blob().catch((error: unknown) => Promise.reject(failure ?? error));
}

/** Chromium has no `ReadableStream.from`. */
export function streamOf(
  parts: AsyncIterable<Bytes>,
  onFailure?: (error: unknown) => void,
): ReadableStream<Bytes> {
  const source = parts[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(stream) {
      const next = await source.next().catch((error: unknown) => {
        onFailure?.(error);
        throw error;
      });
      if (next.done) stream.close();
      else stream.enqueue(next.value);
    },
    cancel: async () => void (await source.return?.()),
  });
}
