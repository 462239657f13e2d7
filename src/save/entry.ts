import { MiB, type Bytes } from '../model/bytes';

/** A file to be written, wherever its bytes come from. */
export interface Entry {
  /** `/`-separated. Whatever writes it makes it safe. */
  path: string;
  size: number;
  /** May be called again. Throws rather than yield a byte that is in doubt. */
  read(): AsyncIterable<Bytes>;
  /** The same, checked alike, as Blobs: Chromium writes those to a file a third faster than bytes. */
  blobs?(): AsyncIterable<Blob>;
}

export type Entries<Kind extends Entry = Entry> = AsyncIterable<Kind> | Iterable<Kind>;

/** How a save is followed and cancelled. */
export interface Watch {
  signal: AbortSignal;
  advance(bytes: number): void;
}

const SLICE = 4 * MiB;

export function blobEntry(path: string, blob: Blob): Entry {
  return {
    path,
    size: blob.size,
    async *read() {
      for (let start = 0; start < blob.size; start += SLICE)
        yield new Uint8Array(await blob.slice(start, start + SLICE).arrayBuffer());
    },
  };
}

export async function* watched<Part extends Bytes | Blob>(
  parts: AsyncIterable<Part>,
  watch: Watch,
): AsyncGenerator<Part> {
  for await (const part of parts) {
    watch.signal.throwIfAborted();
    // Writing may hand a buffer over, which empties it.
    const length = part instanceof Blob ? part.size : part.length;
    yield part;
    watch.advance(length);
  }
}
