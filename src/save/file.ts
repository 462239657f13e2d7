import type { Bytes } from '../model/bytes';
import { watched, type Entry, type Watch } from './entry';
import type { Destination } from './save';

/** A file that the user has just picked, for one entry. */
export function fileDestination(handle: FileSystemFileHandle & { remove?(): Promise<void> }): Destination {
  return {
    confirms: true,
    write: (entry, watch) => writeEntry(handle, entry, watch).then(() => handle.name),
    // The empty file that the picker made would pass for the download.
    abandon: async () => ((await handle.getFile()).size === 0 ? handle.remove?.() : undefined),
  };
}

/** The browser commits a file only on `close()`, so one that fails on the way is left as it was. */
export async function writeEntry(handle: FileSystemFileHandle, entry: Entry, watch: Watch): Promise<void> {
  const writable = await handle.createWritable();
  try {
    for await (const part of watched<Bytes | Blob>(entry.blobs?.() ?? entry.read(), watch))
      await writable.write(part);
  } catch (error) {
    await writable.abort().catch(() => undefined);
    throw error;
  }
  await writable.close();
}
