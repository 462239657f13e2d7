// A record costs the browser about as much as a bundle of a hundred, so a long list that has not begun is stored in
// bundles. A download is in one place only: any other write takes it out of its bundle.
import type { IDBPObjectStore, StoreNames } from 'idb';
import type { Batch, Write } from '../batch';
import type { Download } from '../../model/download';
import { groupBy } from '../../lib/group-by';
import type { DownloadState } from '../../model/status';
import type { Database } from './database';
import type { BundleKey, Schema } from './schema';

const LEAST_LIST = 1000;
const BUNDLE_SIZE = 100;
const IDLE_STATES: readonly DownloadState[] = ['queued', 'paused', 'waiting'];

type Bundles = IDBPObjectStore<Schema, ArrayLike<StoreNames<Schema>>, 'bundles', 'readwrite'>;

/** What one batch does to the bundles. */
export interface Bundling {
  /** The downloads that leave each bundle. */
  leaving: Map<BundleKey, string[]>;
  made: Map<BundleKey, Download[]>;
  /** What is left to do among the downloads with records of their own. */
  rest: Batch;
}

/** Which bundle holds each download. Only the engine's store writes bundles, so it can keep this in memory. */
export class BundleIndex {
  private loading?: Promise<Map<string, BundleKey>>;

  constructor(private readonly database: Database) {}

  async commit<T>(batch: Batch, apply: (bundling: Bundling) => Promise<T>): Promise<T> {
    const keys = await this.keys();
    const bundling = bundlingOf(batch, keys);
    const result = await apply(bundling).catch((error: unknown) => {
      // The transaction may have gone through before its connection was cut.
      if (bundling.made.size + bundling.leaving.size > 0) this.loading = undefined;
      throw error;
    });
    const now = await this.keys();
    for (const keys of bundling.leaving.values()) for (const key of keys) now.delete(key);
    for (const [bundleKey, bundle] of bundling.made) for (const { key } of bundle) now.set(key, bundleKey);
    return result;
  }

  keys(): Promise<Map<string, BundleKey>> {
    return (this.loading ??= this.database
      .use(async (db) => {
        const { store } = db.transaction('bundles');
        const [keys, bundles] = await Promise.all([store.getAllKeys(), store.getAll()]);
        return new Map(
          keys.flatMap((bundleKey, index) => bundles[index]!.map(({ key }) => [key, bundleKey] as const)),
        );
      })
      .catch((error: unknown) => {
        this.loading = undefined;
        throw error;
      }));
  }
}

function bundlingOf(batch: Batch, keys: ReadonlyMap<string, BundleKey>): Bundling {
  const { writes = [], remove } = batch;
  const fits = (write: Write): boolean => (write.isNew || keys.has(write.download.key)) && isBare(write);
  const fitting = writes.filter(fits);
  const bundled = fitting.length < LEAST_LIST ? [] : fitting.map(({ download }) => download);
  const made = new Map<BundleKey, Download[]>();
  for (const [state, downloads] of groupBy(bundled, ({ status }) => status.state))
    for (let start = 0; start < downloads.length; start += BUNDLE_SIZE)
      made.set([state, crypto.randomUUID()], downloads.slice(start, start + BUNDLE_SIZE));
  const touched = [...writes.map(({ download }) => download.key), ...(remove ?? [])];
  const leaving = groupBy(
    touched.filter((key) => keys.has(key)),
    (key) => keys.get(key) as BundleKey,
  );
  const rest = {
    ...batch,
    writes: made.size > 0 ? writes.filter((write) => !fits(write)) : writes,
    remove: remove?.filter((key) => !keys.has(key)),
  };
  return { leaving, made, rest };
}

/** Nothing in any other store belongs to it. */
function isBare({ download: { listed, groups, status }, put, pieces, log }: Write): boolean {
  return listed && groups.length === 0 && IDLE_STATES.includes(status.state) && !(put ?? pieces ?? log);
}

export function applyBundling(bundles: Bundles, { leaving, made }: Bundling): Promise<unknown> {
  const leave = async ([key, keys]: [BundleKey, string[]]): Promise<unknown> => {
    const staying = (await bundles.get(key))?.filter(({ key }) => !keys.includes(key));
    return staying?.length ? bundles.put(staying, key) : bundles.delete(key);
  };
  return Promise.all([
    ...Array.from(leaving, leave),
    ...Array.from(made, ([key, bundle]) => bundles.put(bundle, key)),
  ]);
}
