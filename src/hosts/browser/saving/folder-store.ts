// Only a page can use a folder's handle, so these are not in the main database, which the engine writes.
import { openDB, type DBSchema } from 'idb';
import { keptOpen } from '../../../storage/idb/kept-open';

interface Remembered extends DBSchema {
  folders: { key: string; value: { key: string; handle: FileSystemDirectoryHandle; shared?: boolean } };
}

interface Ids extends DBSchema {
  handles: { key: string; value: { id: string; handle: FileSystemDirectoryHandle } };
}

export const openRemembered = keptOpen((terminated) =>
  openDB<Remembered>('keepbytes-folders', 1, {
    upgrade: (db) => void db.createObjectStore('folders', { keyPath: 'key' }),
    terminated,
  }),
);

const openIds = keptOpen((terminated) =>
  openDB<Ids>('keepbytes-folder-ids', 1, {
    upgrade: (db) => void db.createObjectStore('handles', { keyPath: 'id' }),
    terminated,
  }),
);

/** Every folder that this page has met, including those whose ids could not be stored. */
const met: Ids['handles']['value'][] = [];

async function idAmong(known: typeof met, handle: FileSystemDirectoryHandle): Promise<string | undefined> {
  for (const other of known)
    if (other.handle.name === handle.name && (await other.handle.isSameEntry(handle))) return other.id;
  return undefined;
}

/** A handle tells no path, so a folder is known again only by comparing it with those seen before. */
export async function idOf(handle: FileSystemDirectoryHandle): Promise<string> {
  return (
    (await idAmong(met, handle)) ??
    navigator.locks.request('keepbytes-folder-ids', async () => {
      // Saving is the way out of a full quota, so it goes on without this database.
      const db = await openIds().catch(() => undefined);
      const known = await idAmong([...met, ...((await db?.getAll('handles')) ?? [])], handle);
      const id = known ?? crypto.randomUUID();
      if (!known) await db?.put('handles', { id, handle }).catch(() => undefined);
      met.push({ id, handle });
      return id;
    })
  );
}
