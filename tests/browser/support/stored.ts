import type { Page } from '@playwright/test';
import type { Download } from '../../../src/model/download';
import { clipRanges, sizeOf, type RangeSet } from '../../../src/model/range';
import { DATABASE_NAME } from '../../../src/store/schema';
import type { LoggedRequest } from '../../servers/nginx';

/** Every record of one object store, read behind the app's back. A chunk's blob comes as its size. */
function readAll(page: Page, store: 'downloads' | 'chunks') {
  return page.evaluate(
    async ([name, store]) => {
      const result = <T>(request: IDBRequest<T>) =>
        new Promise<T>((resolve, reject) => {
          request.onsuccess = () => resolve(request.result);
          request.onerror = () => reject(request.error);
        });
      const db = await result(indexedDB.open(name));
      const records = await result(db.transaction(store).objectStore(store).getAll());
      db.close();
      return records.map((record) => record.blob?.size ?? { ...record, hashing: undefined });
    },
    [DATABASE_NAME, store] as const,
  );
}

export function storedDownloads(page: Page): Promise<Download[]> {
  return readAll(page, 'downloads');
}

/** The bytes that all stored chunks hold together. */
export async function chunkBytes(page: Page) {
  return (await readAll(page, 'chunks')).reduce((sum: number, size: number) => sum + size, 0);
}

/** How many of the bytes in `stored` the server sent again in these requests. */
export function sentAgain(requests: LoggedRequest[], stored: RangeSet) {
  return requests.reduce((sum, { range, sent }) => {
    const start = range?.start ?? 0;
    return sum + sizeOf(clipRanges(stored, { start, end: start + sent }));
  }, 0);
}
