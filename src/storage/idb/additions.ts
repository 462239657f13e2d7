import { openDB, type DBSchema } from 'idb';
import { withoutRows, type Addition } from '../../model/addition';
import type { Additions } from '../additions';
import { keptOpen } from './kept-open';

interface Schema extends DBSchema {
  additions: { key: number; value: Addition };
}

export function idbAdditions(): Additions {
  const open = keptOpen((terminated) =>
    openDB<Schema>('keepbytes-given', 1, {
      upgrade: (db) => void db.createObjectStore('additions', { autoIncrement: true }),
      terminated,
    }),
  );
  return {
    async add(addition) {
      if (addition.links.length > 0) await (await open()).add('additions', addition);
    },
    all: async () => (await open()).getAll('additions'),
    async forget(removed) {
      const db = await open();
      if (removed === 'all') return db.clear('additions');
      const { store } = db.transaction('additions', 'readwrite');
      const [keys, all] = await Promise.all([store.getAllKeys(), store.getAll()]);
      for (const [index, left] of withoutRows(all, removed).entries())
        if (left !== all[index]) await (left ? store.put(left, keys[index]) : store.delete(keys[index]!));
    },
  };
}
