import type { Group } from '../../model/jobs/group';
import type { Storage } from '../storage';
import { BundleIndex } from './bundles';
import { bytesIn } from './chunks';
import { commitBatch } from './commit';
import { createCookieStore } from './cookie-store';
import type { Database } from './database';
import { recordsIn } from './records';
import { sharingTransactions } from './shared-commits';
import { createSiteStore } from './site-store';

/** Storage on IndexedDB, for the holder of the engine's lock. */
export function createStorage(database: Database): Storage {
  const bundles = new BundleIndex(database);
  let listener: ((groups: Group[]) => void) | undefined;
  const announce = (groups: Group[]): void => listener?.(groups);
  return {
    ...recordsIn(database, () => bundles.keys()),
    ...bytesIn(database),
    commit: sharingTransactions(async (batch) =>
      announce(await bundles.commit(batch, (bundling) => commitBatch(database, bundling))),
    ),
    sites: createSiteStore(database, announce),
    cookies: createCookieStore(database),
    putRemoval: async (removal) => void (await database.use((db) => db.put('removals', removal))),
    deleteRemoval: (id) => database.use((db) => db.delete('removals', id)),
    onGroups: (heard) => void (listener = heard),
  };
}
