import { MiB, sameBytes, type Bytes } from './bytes';

/** Bytes to be written, wherever they come from. */
export interface Content {
  /** Absent where it is known only at the end, as for a ZIP. */
  size?: number;
  /** Throws rather than end when a byte is in doubt. It may be called more than once. */
  read(): AsyncIterable<Bytes>;
  /** The same bytes in long parts, for a writer that can check them while it writes. */
  stored?(): AsyncIterable<Stored>;
}

/** A Blob that refers to stored chunks. It is not to be trusted until `check` has resolved. */
export interface Stored {
  blob: Blob;
  check(watch: Watch): Promise<void>;
}

/** How a write is followed and cancelled. */
export interface Watch {
  signal: AbortSignal;
  advance(bytes: number): void;
  /** Every byte is written, and the file is being committed. Settles as `closed` does. */
  closing?(bytes: number, closed: Promise<void>): Promise<void>;
}

export const UNWATCHED: Watch = { signal: new AbortController().signal, advance: () => {} };

const SLICE = 4 * MiB;

export function blobContent(blob: Blob): Content & { size: number } {
  return {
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

/** How the file relates to the content. Progress is taken back unless they are the same. */
export async function compare(
  content: Content,
  file: Blob,
  watch = UNWATCHED,
): Promise<'same' | 'beginning' | 'other'> {
  let offset = 0;
  for await (const bytes of watched(content.read(), watch)) {
    const theirs = new Uint8Array(await file.slice(offset, offset + bytes.length).arrayBuffer());
    if (!sameBytes(bytes, theirs)) {
      watch.advance(-offset);
      return sameBytes(bytes.subarray(0, theirs.length), theirs) ? 'beginning' : 'other';
    }
    offset += bytes.length;
  }
  return offset === file.size ? 'same' : 'other';
}

/** The whole content, checked. Its bytes stay on disk: it refers to stored chunks, or the browser keeps it there. */
export async function blobOf(content: Content, watch: Watch): Promise<Blob> {
  if (content.stored) {
    const parts: Blob[] = [];
    for await (const { blob, check } of content.stored()) parts.push(await check(watch).then(() => blob));
    return new Blob(parts);
  }
  let failure: unknown;
  const stream = streamOf(watched(content.read(), watch), (error) => (failure = error));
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
