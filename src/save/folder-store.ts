import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { together } from '../lib/waiting';

export interface StoredFolder {
  /** A group's id, or `EVERYTHING`. */
  key: string;
  handle: FileSystemDirectoryHandle;
  /** Others save there too, so the group needs a subfolder. */
  shared?: boolean;
}

interface Schema extends DBSchema {
  /** By the id of the group that saves there, or `EVERYTHING`. */
  folders: { key: string; value: StoredFolder };
  /** Files whose save has begun and not ended. A crash leaves a new one empty, or any one whole and unrecorded. */
  begun: { key: string; value: true };
}

/** The key of the folder for every download that has none of its own. */
export const EVERYTHING = '';

let opening: Promise<IDBPDatabase<Schema>> | undefined;

/** The page's own database: only a page can use a handle, and only the engine writes the main one. */
function open(): Promise<IDBPDatabase<Schema>> {
  return (opening ??= openDB<Schema>('keepbytes-folders', 1, {
    upgrade(db) {
      db.createObjectStore('folders', { keyPath: 'key' });
      db.createObjectStore('begun');
    },
    terminated: () => (opening = undefined),
  }));
}

export async function readFolders(): Promise<Schema['folders']['value'][]> {
  return (await open()).getAll('folders');
}

/** Without a handle, forgets the folder. */
export async function storeFolder(
  key: string,
  handle?: FileSystemDirectoryHandle,
  shared?: boolean,
): Promise<void> {
  const db = await open();
  await (handle ? db.put('folders', { key, handle, shared }) : db.delete('folders', key));
}

export async function wasBegun(path: string): Promise<boolean> {
  return (await (await open()).get('begun', path)) ?? false;
}

export const markBegun = together(async (marks: { path: string; begun: boolean }[]) => {
  const { store, done } = (await open()).transaction('begun', 'readwrite');
  try {
    await Promise.all([
      done,
      ...marks.map(({ path, begun }) => (begun ? store.put(true, path) : store.delete(path))),
    ]);
  } catch (error) {
    // Saving is the way out of a full quota. Without the mark, a crash only leaves an empty file behind.
    if (!(error instanceof DOMException && error.name === 'QuotaExceededError')) throw error;
  }
});
