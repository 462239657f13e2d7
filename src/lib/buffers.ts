// Touching fresh memory costs more than copying into it, so large buffers are used again.

import { MiB, type Bytes } from './bytes';

const SIZE = 4 * MiB;
const MOST_KEPT = 16;
/** Safari has none. */
const HAS_BYTE_STREAMS = 'ReadableStreamBYOBReader' in globalThis;

/** Weak, so that an idle worker holds none. */
const kept: WeakRef<ArrayBuffer>[] = [];

/** Chromium collects a blob's reader that only its own pending read refers to, and that read then never ends. */
const reading = new Set<ReadableStreamBYOBReader>();

export function takeBuffer(size: number): Bytes {
  if (size > SIZE || size <= SIZE / 16) return new Uint8Array(size);
  while (kept.length) {
    const buffer = kept.pop()?.deref();
    if (buffer) return new Uint8Array(buffer);
  }
  return new Uint8Array(SIZE);
}

/** Nothing may read or write these bytes afterwards. */
export function giveBack({ buffer }: Bytes): void {
  if (buffer.byteLength === SIZE && kept.length < MOST_KEPT) kept.push(new WeakRef(buffer));
}

/** Reads into the memory of `into` where it fits. That view is then unusable: the result's buffer takes its place. */
export async function readBlob(blob: Blob, into?: Bytes): Promise<Bytes> {
  if (!into || into.buffer.byteLength < blob.size || !HAS_BYTE_STREAMS)
    return new Uint8Array(await blob.arrayBuffer());
  // The stream of a blob whose backing file is gone may hang, where this fails.
  await blob.slice(-1).arrayBuffer();
  const reader = blob.stream().getReader({ mode: 'byob' });
  let { buffer } = into;
  try {
    // Such a reader may never report its end, so the bytes are counted.
    for (let filled = 0; filled < blob.size;) {
      const part = await readInto(reader, new Uint8Array(buffer, filled, blob.size - filled));
      buffer = part.buffer;
      filled += part.length;
    }
  } finally {
    reader.cancel().catch(() => undefined);
  }
  return new Uint8Array(buffer, 0, blob.size);
}

/** The blob's bytes in order. Each part is overwritten by the next. */
export async function* partsOf(blob: Blob): AsyncGenerator<Bytes, undefined> {
  if (!HAS_BYTE_STREAMS) return void (yield await readBlob(blob));
  const reader = blob.stream().getReader({ mode: 'byob' });
  let part = takeBuffer(SIZE);
  for (let left = blob.size; left > 0;) {
    part = await readInto(reader, new Uint8Array(part.buffer));
    left -= part.length;
    yield part;
  }
  reader.cancel().catch(() => undefined);
  giveBack(part);
}

async function readInto(reader: ReadableStreamBYOBReader, view: Bytes): Promise<Bytes> {
  reading.add(reader);
  const { value } = await reader.read(view).finally(() => reading.delete(reader));
  if (!value?.length) throw new TypeError('The blob ended early');
  return value;
}
