import type { IDBPObjectStore } from 'idb';
import type { Download } from '../../model/download';
import { withDefaults } from '../../model/settings';
import { WORKING_STATES } from '../../model/status';
import type { RecordReader } from '../records';
import type { Database } from './database';
import { keysUnder, type BundleKey, type Schema } from './schema';

/** `bundleKeys` says which bundle holds each bundled download. Only the writer can know that without reading them all. */
export function recordsIn(
  database: Database,
  bundleKeys?: () => Promise<ReadonlyMap<string, BundleKey>>,
): RecordReader {
  const bundledKeys = async (): Promise<Iterable<string>> =>
    bundleKeys
      ? (await bundleKeys()).keys()
      : (await withBundled(database, () => [], [undefined])).map(({ key }) => key);
  return {
    settings: async () => withDefaults(await database.use((db) => db.get('settings', 'settings'))),
    downloads: async (keys) => readDownloads(database, keys, await bundleKeys?.()),
    downloadsIn: (states) =>
      withBundled(
        database,
        (downloads) => states.map((state) => downloads.index('state').getAll(state)),
        states.map((state) => keysUnder(state)),
      ),
    listed: () => withBundled(database, (downloads) => [downloads.index('row').getAll()], [undefined]),
    working: () =>
      withBundled(
        database,
        (downloads) => [downloads.index('work').getAll()],
        WORKING_STATES.map((state) => keysUnder(state)),
      ),
    keys: async () => [...(await database.use((db) => db.getAllKeys('downloads'))), ...(await bundledKeys())],
    groups: () => database.use((db) => db.getAll('groups')),
    members: (group, key) =>
      database.use((db) =>
        db.getAll('members', key === undefined ? keysUnder(group) : keysUnder(group, key)),
      ),
    pieces: (key) => database.use((db) => db.get('pieces', key)),
    log: async (key) => (await database.use((db) => db.get('logs', key))) ?? [],
    checksumLists: () => database.use((db) => db.getAll('checksumLists')),
    async checksumOrigins() {
      const keys = await database.use((db) => db.getAllKeys('checksumLists'));
      return keys.map(([importedAt, name]) => ({ importedAt, name }));
    },
    removals: () => database.use((db) => db.getAll('removals')),
  };
}

/** Listing every key is quicker than asking for this many that are not there. */
const MANY_KEYS = 1000;

type Downloads = IDBPObjectStore<Schema, ['downloads', 'bundles'], 'downloads'>;

/** Reads records and the bundles in `ranges` together, since a download may move from one to the other. */
function withBundled(
  database: Database,
  read: (downloads: Downloads) => Promise<Download[]>[],
  ranges: (IDBKeyRange | undefined)[],
): Promise<Download[]> {
  return database.use(async (db) => {
    const transaction = db.transaction(['downloads', 'bundles']);
    const bundled = ranges.map(async (range) =>
      (await transaction.objectStore('bundles').getAll(range)).flat(),
    );
    return (await Promise.all([...read(transaction.objectStore('downloads')), ...bundled])).flat();
  });
}

/** Without `bundleKeys`, every bundle is searched for a download that has no record. */
function readDownloads(
  database: Database,
  keys: readonly string[],
  bundleKeys?: ReadonlyMap<string, BundleKey>,
): Promise<(Download | undefined)[]> {
  return database.use(async (db) => {
    const transaction = db.transaction(['downloads', 'bundles']);
    const [downloads, bundles] = [transaction.objectStore('downloads'), transaction.objectStore('bundles')];
    const there = new Set(keys.length < MANY_KEYS ? keys : await downloads.getAllKeys());
    const records = await Promise.all(keys.map((key) => (there.has(key) ? downloads.get(key) : undefined)));
    const missing = keys.filter((_, index) => !records[index]);
    if (missing.length === 0) return records;
    const holding = bundleKeys && [...new Set(missing.map((key) => bundleKeys.get(key)))];
    const found = await (holding
      ? Promise.all(holding.map((key) => key && bundles.get(key)))
      : bundles.getAll());
    const bundled = new Map(found.flatMap((bundle) => bundle ?? []).map((each) => [each.key, each]));
    return keys.map((key, index) => records[index] ?? bundled.get(key));
  });
}
