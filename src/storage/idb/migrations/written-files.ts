// Format 2 kept what it knew of files on disk in three stores, and gave folders no ids.
import { openDB } from 'idb';
import { PICKED, type WrittenFile } from '../../written';

interface Seen {
  group: string;
  path: string;
  wanted?: string;
  size: number;
  lastModified: number;
  own: boolean;
}

const STORES: [database: string, store: string, convert: (key: string, value: never) => WrittenFile][] = [
  [
    'keepbytes-collections',
    'seen',
    (_, { group, size, lastModified, ...rest }: Seen) => ({
      ...rest,
      job: group,
      seen: { size, lastModified },
    }),
  ],
  [
    'keepbytes-folders',
    'begun',
    (place) => {
      const [folderName, ...path] = place.split('/');
      return { folderName, path: path.join('/'), begun: true };
    },
  ],
  [
    'keepbytes-names',
    'names',
    (path, content: string) => ({ folder: PICKED, job: PICKED, path, content: content || undefined }),
  ],
];

/** A record leaves its old store only once `add` has stored it, so this may be cut at any point. */
export async function moveEarlierRecords(add: (files: WrittenFile[]) => Promise<void>): Promise<void> {
  const present = new Set((await indexedDB.databases()).map(({ name }) => name));
  for (const [name, storeName, convert] of STORES) {
    if (!present.has(name)) continue;
    const db = await openDB(name);
    try {
      if (!db.objectStoreNames.contains(storeName)) continue;
      const { store } = db.transaction(storeName);
      const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()]);
      if (keys.length === 0) continue;
      await add(keys.map((key, index) => convert(key as string, values[index] as never)));
      await db.clear(storeName);
    } finally {
      db.close();
    }
  }
}
