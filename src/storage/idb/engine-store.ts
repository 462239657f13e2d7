import type { Store } from '../../engine/ports';
import type { Group } from '../../model/jobs/group';
import { BundleIndex } from './bundles';
import { checkedBytes } from './chunk-check';
import { commitBatch } from './commit';
import type { Database } from './database';
import {
  readDownloads,
  readGroups,
  readInStates,
  readMembers,
  readSettings,
  readChunks,
  readWorking,
  sizeOfChunk,
} from './reads';
import { sharingTransactions } from './shared-commits';

/** The engine's store on IndexedDB. `onGroups` hears of each tally that a commit changed. */
export function createStore(database: Database, onGroups: (groups: Group[]) => void): Store {
  const bundles = new BundleIndex(database);
  return {
    commit: sharingTransactions(async (batch) =>
      onGroups(await bundles.commit(batch, (bundling) => commitBatch(database, bundling))),
    ),
    settings: () => readSettings(database),
    checksumLists: () => database.use((db) => db.getAll('checksumLists')),
    downloads: async (keys) => readDownloads(database, keys, await bundles.keys()),
    downloadsIn: (states) => readInStates(database, states),
    working: () => readWorking(database),
    keys: async () => [
      ...(await database.use((db) => db.getAllKeys('downloads'))),
      ...(await bundles.keys()).keys(),
    ],
    groups: () => readGroups(database),
    members: (group) => readMembers(database, group),
    async chunks(download, range) {
      const records = await readChunks(database, download, range);
      return records.map((chunk) => ({
        start: chunk.start,
        end: chunk.start + sizeOfChunk(chunk),
        source: chunk.source,
      }));
    },
    async readChunk({ key, generation }, start, into) {
      const record = await database.use((db) => db.get('chunks', [key, generation, start]));
      return record && checkedBytes(record, into);
    },
    pieces: (key) => database.use((db) => db.get('pieces', key)),
    log: async (key) => (await database.use((db) => db.get('logs', key))) ?? [],
  };
}
