import { MiB } from '../lib/bytes';
import { watched, type Entry, type Stored, type Watch } from './entry';
import type { Destination } from './save';

/** A file that the user has just picked, for one entry. */
export function fileDestination(handle: FileSystemFileHandle & { remove?(): Promise<void> }): Destination {
  return {
    confirms: true,
    file: handle.name,
    write: (entry, watch) => writeEntry(handle, entry, watch).then(() => handle.name),
    // The empty file that the picker made would pass for the download.
    abandon: async () => ((await handle.getFile()).size === 0 ? handle.remove?.() : undefined),
  };
}

/** Between two writes of this size, progress is shown and a cancel is heeded. */
const WRITE = 64 * MiB;

/** The browser commits a file only on `close()`, so one that fails on the way is left as it was. */
export async function writeEntry(handle: FileSystemFileHandle, entry: Entry, watch: Watch): Promise<void> {
  const writable = await handle.createWritable();
  let written = 0;
  try {
    for await (const part of entry.stored?.() ?? []) {
      written += part.blob.size;
      await writeWhileChecking(writable, part, watch);
    }
    for await (const part of entry.stored ? [] : watched(entry.read(), watch)) {
      written += part.length;
      await writable.write(part);
    }
    watch.signal.throwIfAborted();
  } catch (error) {
    await writable.abort().catch(() => undefined);
    throw error;
  }
  const closed = writable.close();
  await (watch.closing?.(written, closed) ?? closed);
}

/** Resolves when both have succeeded. The bytes go to the file without passing through script. */
async function writeWhileChecking(
  writable: FileSystemWritableFileStream,
  { blob, check }: Stored,
  watch: Watch,
): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([watch.signal, failed.signal]);
  const checking = check({ signal, advance: () => {} });
  checking.catch((error: unknown) => failed.abort(error));
  try {
    for (let start = 0; start < blob.size; start += WRITE) {
      signal.throwIfAborted();
      const part = blob.slice(start, start + WRITE);
      await writable.write(part);
      watch.advance(part.size);
    }
  } catch (error) {
    // A write also fails at a chunk that cannot be read, and only the check can tell which that is.
    if (error instanceof DOMException && error.name === 'QuotaExceededError') failed.abort(error);
    await checking;
    throw error;
  }
  await checking;
}
