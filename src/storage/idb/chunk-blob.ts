import type { Chunk } from '../bytes';
import { KiB, MiB, type Bytes } from '../../lib/bytes';

/** Chromium's allocator reuses blocks of this size, and maps fresh memory for each larger one. */
const PART = 512 * KiB;
const COLLECT_EVERY = 32 * MiB;
/** More than the 64 MiB of new buffers at which V8 starts a full collection. */
const BALLAST = 128 * MiB;
const RELEASE_AFTER_MS = 1000;

const uncollected: { bytes: number; ballast?: ArrayBuffer; due?: boolean } = { bytes: 0 };

/**
 * A chunk's Blob, to be stored. The browser holds it in memory until its handle is collected, and the
 * collector sees only the small handle, so gigabytes would pile up. A large buffer, which takes no memory as long
 * as it is never touched, shows the collector their weight.
 */
export function chunkBlob({ bytes, blob }: Chunk): Blob {
  uncollected.bytes += bytes.length;
  if (uncollected.bytes >= COLLECT_EVERY) {
    uncollected.bytes = 0;
    uncollected.ballast = new ArrayBuffer(BALLAST);
  }
  if (blob) return blob;
  const parts: Bytes[] = [];
  for (let start = 0; start < bytes.length; start += PART) parts.push(bytes.subarray(start, start + PART));
  return new Blob(parts);
}

/** A deleted chunk counts against the quota until every handle to it is collected, which an idle thread puts off. */
export function releaseChunkBlobsSoon(): void {
  if (uncollected.due) return;
  uncollected.due = true;
  setTimeout(
    () => Object.assign(uncollected, { due: false, ballast: new ArrayBuffer(BALLAST) }),
    RELEASE_AFTER_MS,
  );
}
