import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { isFreed } from '../model/download';
import type { StorageReader } from '../storage/storage';
import { folded, numbered } from '../formats/files/paths';

interface Schema extends DBSchema {
  /** By folded name: what identifies the content, or an empty string where nothing does. */
  names: { key: string; value: string };
}

let opening: Promise<IDBPDatabase<Schema>> | undefined;

/** The names of picked files that may be the only copy of what they hold. It outlasts the rows, as the files do. */
function open(): Promise<IDBPDatabase<Schema>> {
  return (opening ??= openDB<Schema>('keepbytes-names', 1, {
    upgrade: (db) => void db.createObjectStore('names'),
    terminated: () => (opening = undefined),
  }));
}

/** `wanted`, with a number where an earlier save of other content has that name. */
export async function unusedName(storage: StorageReader, wanted: string, content?: string): Promise<string> {
  const db = await open();
  if ((await db.count('names')) === 0) await takeNamesFromRows(storage, db);
  for (let number = 1; ; number++) {
    const name = numbered(wanted, number);
    const earlier = await db.get('names', folded(name));
    if (earlier === undefined || earlier === content) return name;
  }
}

/** Returns what undoes it, for a save that fails. */
export async function reserveName(name: string, content = ''): Promise<() => Promise<void>> {
  const [db, key] = [await open(), folded(name)];
  const earlier = await db.get('names', key);
  await db.put('names', content, key);
  return async () =>
    void (await (earlier === undefined ? db.delete('names', key) : db.put('names', earlier, key)));
}

/** Saves that were made before this record existed are known only to their rows. */
async function takeNamesFromRows(storage: StorageReader, db: IDBPDatabase<Schema>): Promise<void> {
  const copies = (await storage.downloadsIn(['saved']))
    .filter(isFreed)
    .flatMap(({ savedAs }) => savedAs ?? []);
  const names = new Set(copies.map((copy) => folded(copy.in ?? copy.path)));
  const { store, done } = db.transaction('names', 'readwrite');
  await Promise.all([done, ...[...names].map((name) => store.put('', name))]);
}
