// These databases are apart from the main one, which only the engine writes: saving happens in a page.
import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { folded, nameBeside } from '../../lib/folded';
import { together } from '../../lib/waiting';
import type { Picks, Written, WrittenFile } from '../written';
import { keptOpen } from './kept-open';
import { moveEarlierRecords } from './migrations/written-files';

type Key = [folded: string, folder: string, path: string, job: string];

interface Files extends DBSchema {
  files: { key: Key; value: WrittenFile; indexes: { job: string } };
}

interface Collections extends DBSchema {
  subfolders: { key: string; value: { group: string; name: string } };
  picks: { key: string; value: Picks };
}

const keyOf = ({ folder, folderName, path, job }: WrittenFile): Key => [
  folded(path),
  folder ?? folderName ?? '',
  path,
  job ?? '',
];

export function openCollections(terminated?: () => void): Promise<IDBPDatabase<Collections>> {
  return openDB<Collections>('keepbytes-collections', 1, {
    upgrade(db) {
      db.createObjectStore('subfolders', { keyPath: 'group' });
      db.createObjectStore('picks');
    },
    terminated,
  });
}

export async function openWrittenFiles(terminated?: () => void): Promise<IDBPDatabase<Files>> {
  const db = await openDB<Files>('keepbytes-written', 1, {
    upgrade: (made) => void made.createObjectStore('files').createIndex('job', 'job'),
    terminated,
  });
  // Under a full quota they stay where they are, for the next opening.
  await moveEarlierRecords((files) => addWrittenFiles(db, files)).catch(() => undefined);
  return db;
}

export async function addWrittenFiles(db: IDBPDatabase<Files>, files: WrittenFile[]): Promise<void> {
  const { store, done } = db.transaction('files', 'readwrite', { durability: 'strict' });
  await Promise.all([done, ...files.map((file) => store.put(file, keyOf(file)))]);
}

export function idbWritten(): Written {
  const files = keptOpen(openWrittenFiles);
  const collections = keptOpen(openCollections);
  const change = together(async (changes: { key: Key; file?: WrittenFile }[]) => {
    const { store, done } = (await files()).transaction('files', 'readwrite');
    await Promise.all([
      done,
      ...changes.map(({ key, file }) => (file ? store.put(file, key) : store.delete(key))),
    ]);
  });
  return {
    at: async (path) =>
      (await files()).getAll('files', IDBKeyRange.bound([folded(path)], [folded(path), []])),
    ofJob: async (job) => (await files()).getAllFromIndex('files', 'job', job),
    put: async (file) => void (await change({ key: keyOf(file), file })),
    delete: async (file) => void (await change({ key: keyOf(file) })),
    async subfolder(job, name, anew) {
      const db = await collections();
      const known = await db.get('subfolders', job);
      if (known && !anew) return known.name;
      const { store } = db.transaction('subfolders', 'readwrite');
      const others = (await store.getAll()).flatMap((other) => (other.group === job ? [] : other.name));
      const free = nameBeside(others, name);
      await store.put({ group: job, name: free });
      return free;
    },
    picks: async (job) => (await (await collections()).get('picks', job)) ?? { files: [], gone: [] },
    putPicks: async (job, picks) => void (await (await collections()).put('picks', picks, job)),
  };
}
