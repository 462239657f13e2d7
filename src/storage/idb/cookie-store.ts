import type { CookieStore } from '../../model/net/cookie';
import type { Database } from './database';

export function createCookieStore(database: Database): CookieStore {
  return {
    all: () => database.use((db) => db.getAll('cookies')),
    change: (put, remove) =>
      database.use(async (db) => {
        const { store, done } = db.transaction('cookies', 'readwrite');
        const removals = remove.map(({ domain, path, name }) => store.delete([domain, path, name]));
        await Promise.all([...removals, ...put.map((cookie) => store.put(cookie)), done]);
      }),
  };
}
