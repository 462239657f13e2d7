// The receiving side of a move between two addresses. Its caller holds the engine's lock.
import type { IDBPDatabase } from 'idb';
import { DEFAULT_SETTINGS, withDefaults, type Settings } from '../../../model/settings';
import { isRoot, jobsIn, ownerOf, rangesOf, storesOf, writeSafely, type StoredRecord } from './owners';

/** In the settings' store: the owners whose records have begun to arrive. It goes as their jobs come to exist. */
const ARRIVING = 'arriving';

export interface Arrival {
  /** The downloads and groups that are here already. */
  held(): Promise<string[]>;
  begin(owners: string[]): Promise<void>;
  /** Adds what is not here yet. */
  add(entries: StoredRecord[]): Promise<void>;
  /** Makes the jobs exist. */
  commit(roots: StoredRecord[]): Promise<void>;
  /** False if any of them had to yield to one that is set here. */
  mergeSettings(settings: Partial<Settings>): Promise<boolean>;
}

export function arrivalAt(db: IDBPDatabase): Arrival {
  let held = new Set<string | undefined>();
  return {
    async held() {
      const owners = (await jobsIn(db)).flatMap((job) => job.owners);
      held = new Set(owners);
      return owners;
    },
    async begin(owners) {
      await undoCutMove(db);
      await writeSafely(db, (store) => [store('settings').put(owners, ARRIVING)]);
    },
    add: (entries) =>
      addAbsent(
        db,
        entries.filter((entry) => !held.has(ownerOf(entry))),
      ),
    commit: (roots) =>
      writeSafely(db, (store) => [
        ...roots.map(({ store: name, key, value }) =>
          store(name).add(value, store(name).keyPath ? undefined : key),
        ),
        store('settings').delete(ARRIVING),
      ]),
    async mergeSettings(stored) {
      const [theirs, ours] = [withDefaults(stored), withDefaults(await db.get('settings', 'settings'))];
      const added = theirs.hostRules.filter(({ host }) => !ours.hostRules.some((rule) => rule.host === host));
      const merged = { ...overDefaults(theirs, ours), hostRules: [...ours.hostRules, ...added] };
      await writeSafely(db, (store) => [store('settings').put(merged, 'settings')]);
      return (
        same({ ...overDefaults(ours, theirs), hostRules: merged.hostRules }, merged) &&
        theirs.hostRules.every((rule) => merged.hostRules.some((other) => same(rule, other)))
      );
    },
  };
}

const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

/** `over`, with `under` wherever that was left at its default. A setting is taken whole, so keys stay with their host. */
function overDefaults(under: Settings, over: Settings): Settings {
  const set = Object.entries(over).filter(
    ([name, value]) => !same(value, DEFAULT_SETTINGS[name as keyof Settings]),
  );
  return { ...under, ...Object.fromEntries(set) };
}

export function addAbsent(db: IDBPDatabase, entries: StoredRecord[]): Promise<void> {
  return writeSafely(db, (store) =>
    entries.map(async ({ store: name, key, value }) => {
      if ((await store(name).getKey(key)) === undefined)
        await store(name).add(value, store(name).keyPath ? undefined : key);
    }),
  );
}

/** The chunks of a job that never came to exist would be taken for those of a later download of the same link. */
export async function undoCutMove(connection: unknown): Promise<void> {
  const db = connection as IDBPDatabase;
  const owners: string[] | undefined = await db.get('settings', ARRIVING);
  if (!owners) return;
  const held = new Set((await jobsIn(db)).flatMap((job) => job.owners));
  const cut = owners.filter((owner) => !held.has(owner));
  await writeSafely(db, (store) => [
    ...storesOf(db)
      .filter((name) => !isRoot(name) && ownerOf({ store: name, key: '' }) !== undefined)
      .flatMap((name) => cut.flatMap(rangesOf).map((range) => store(name).delete(range))),
    store('settings').delete(ARRIVING),
  ]);
}
