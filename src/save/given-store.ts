import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { rowIdOf, type Addition } from './given-links';

interface Schema extends DBSchema {
  additions: { key: number; value: Addition };
}

let opening: Promise<IDBPDatabase<Schema>> | undefined;

function open(): Promise<IDBPDatabase<Schema>> {
  return (opening ??= openDB<Schema>('keepbytes-given', 1, {
    upgrade: (db) => void db.createObjectStore('additions', { autoIncrement: true }),
    terminated: () => (opening = undefined),
  }));
}

/** One record, however many links it has. */
export async function storeAddition(addition: Addition): Promise<void> {
  if (addition.links.length > 0) await (await open()).add('additions', addition);
}

/** Oldest first. */
export async function readAdditions(): Promise<Addition[]> {
  return (await open()).getAll('additions');
}

/** Forgets the links of removed rows. Those that never had a row go with the last row of their addition. */
export async function forgetGiven(removed: ReadonlySet<string> | 'all'): Promise<void> {
  const db = await open();
  if (removed === 'all') return db.clear('additions');
  for await (const cursor of db.transaction('additions', 'readwrite').store) {
    const links = cursor.value.links.filter((given) => !removed.has(rowIdOf(given)));
    if (links.length === cursor.value.links.length) continue;
    const hasRows = links.some((given) => typeof given === 'string' || given.row);
    await (hasRows ? cursor.update({ ...cursor.value, links }) : cursor.delete());
  }
}
