import type { Bytes } from '../model/bytes';
import { watched, type Entry, type Watch } from './entry';

export function writeEntry(handle: FileSystemFileHandle, entry: Entry, watch: Watch): Promise<void> {
  return writeFile(handle, watched<Bytes | Blob>(entry.blobs?.() ?? entry.read(), watch));
}

/** The browser commits a file only on `close()`, so one that fails on the way is left as it was. */
export async function writeFile(
  handle: FileSystemFileHandle,
  content: AsyncIterable<Bytes | Blob>,
): Promise<void> {
  const writable = await handle.createWritable();
  try {
    for await (const part of content) await writable.write(part);
  } catch (error) {
    await writable.abort().catch(() => undefined);
    throw error;
  }
  await writable.close();
}
