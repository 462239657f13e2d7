import { MiB } from '../../../lib/bytes';
import { watched, type Content, type Stored, type Watch } from '../../../lib/content';
import type { PickedFile } from '../../../save/destinations';
import type { FolderFailure } from '../../../storage/folder';

const FAILURES: Record<string, FolderFailure['failure']> = {
  NotFoundError: 'absent',
  TypeMismatchError: 'other-kind',
  NotAllowedError: 'not-allowed',
  SecurityError: 'not-allowed',
  QuotaExceededError: 'disk-full',
  NoModificationAllowedError: 'locked',
};

/** What the browser threw, as data. Anything else is thrown on, as is a cancel. */
export function failureOf(error: unknown, path: string, signal?: AbortSignal): FolderFailure {
  if (signal?.aborted || !(error instanceof DOMException)) throw error;
  return { failure: FAILURES[error.name] ?? 'unknown', path, message: error.message };
}

export function pickedFile(handle: FileSystemFileHandle & { remove?(): Promise<void> }): PickedFile {
  const { name } = handle;
  return {
    name,
    stat: () => handle.getFile().catch((error: unknown) => failureOf(error, name)),
    write: (content, watch) =>
      writeFile(handle, content, watch).catch((error: unknown) => failureOf(error, name, watch.signal)),
    remove: async () =>
      handle.remove?.().then(
        () => undefined,
        (error: unknown) => failureOf(error, name),
      ),
  };
}

/** Between two writes of this size, progress is shown and a cancel is heeded. */
const WRITE = 64 * MiB;

/** The browser commits a file only on `close()`, so one that fails on the way is left as it was. */
export async function writeFile(
  handle: FileSystemFileHandle,
  content: Content,
  watch: Watch,
): Promise<undefined> {
  const writable = await handle.createWritable();
  let written = 0;
  try {
    for await (const part of content.stored?.() ?? []) {
      written += part.blob.size;
      await writeWhileChecking(writable, part, watch);
    }
    for await (const part of content.stored ? [] : watched(content.read(), watch)) {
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
