import type { Store } from '../engine/ports';
import type { Group } from '../model/group';
import { checkedBytes } from './chunk-check';
import { commitBatch } from './commit';
import type { Database } from './database';
import {
  readDownloads,
  readGroups,
  readInStates,
  readMembers,
  readSettings,
  readStoredChunks,
  sizeOfChunk,
} from './reads';
import { sharingTransactions } from './shared-commits';

/** The engine's store on IndexedDB. `onGroups` hears of each tally that a commit changed. */
export function createStore(database: Database, onGroups: (groups: Group[]) => void): Store {
  return {
    commit: sharingTransactions(async (batch) => onGroups(await commitBatch(database, batch))),
    settings: () => readSettings(database),
    checksumLists: () => database.use((db) => db.getAll('checksumLists')),
    downloads: (urls) => readDownloads(database, urls),
    downloadsIn: (states) => readInStates(database, states),
    working: () => database.use((db) => db.getAllFromIndex('downloads', 'work')),
    keysFrom: (prefix) =>
      database.use((db) => db.getAllKeys('downloads', IDBKeyRange.bound(prefix, `${prefix}\uffff`))),
    groups: () => readGroups(database),
    members: (group) => readMembers(database, group),
    async chunks(download, range) {
      const records = await readStoredChunks(database, download, range);
      return records.map((chunk) => ({
        start: chunk.start,
        end: chunk.start + sizeOfChunk(chunk),
        source: chunk.source,
      }));
    },
    async readChunk({ url, generation }, start, into) {
      const record = await database.use((db) => db.get('chunks', [url, generation, start]));
      return record && checkedBytes(record, into);
    },
    pieces: (url) => database.use((db) => db.get('pieces', url)),
    log: async (url) => (await database.use((db) => db.get('logs', url))) ?? [],
  };
}
