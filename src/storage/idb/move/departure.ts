// The sending side of a move between two addresses. Its caller holds the engine's lock.
import type { IDBPDatabase } from 'idb';
import type { Arrival } from './arrival';
import {
  entriesIn,
  isRoot,
  jobsIn,
  ownerOf,
  PAGE,
  rangesOf,
  storesOf,
  writeSafely,
  type StoredRecord,
  type Job,
} from './owners';

/** Small jobs share their transactions, up to about this many records. */
const BATCH_RECORDS = 200;

export interface Outcome {
  /** The rows that stayed because the other address has one of their links, and those links. */
  alreadyThere: { rows: string[]; links: string[] };
  /** Why each of the others that stayed could not be written there. */
  failures: string[];
}

/** The other side could not store something, and is still there. */
export class NotStored extends Error {}

/** Moves job after job, each deleted here once it is on the disk there. So it needs room for only one of them twice. */
export async function moveOut(
  db: IDBPDatabase,
  there: Arrival,
  onProgress: (share: number) => void,
): Promise<Outcome> {
  const held = new Set(await there.held());
  const jobs = await jobsIn(db);
  const free = jobs.filter(({ owners }) => !owners.some((owner) => held.has(owner)));
  const clashing = jobs.filter(({ owners }) => owners.some((owner) => held.has(owner)));
  const links = clashing.flatMap(({ owners }) => owners.filter((owner) => held.has(owner)));
  const outcome: Outcome = { alreadyThere: { rows: await rowsOf(db, clashing), links }, failures: [] };
  const others = storesOf(db).filter((store) => !isRoot(store) && store !== 'settings');

  /** For each owner, the stores that hold its records, and how many those are. */
  const owned = new Map(
    jobs.flatMap(({ owners }) => owners.map((owner) => [owner, { stores: new Set<string>(), records: 1 }])),
  );
  async function* unowned(): AsyncGenerator<StoredRecord> {
    for (const store of others)
      for await (const entry of entriesIn(db, store)) {
        const own = owned.get(ownerOf(entry) ?? '');
        if (!own) yield entry;
        else {
          own.records++;
          own.stores.add(store);
        }
      }
  }
  // First, since a job may need any of these.
  await inPages(unowned(), there.add);
  const settings = await db.get('settings', 'settings');
  const tookSettings = !settings || (await there.mergeSettings(settings));

  const sizeOf = ({ owners }: Job): number =>
    owners.reduce((sum, owner) => sum + owned.get(owner)!.records, 0);
  const total = free.reduce((sum, job) => sum + sizeOf(job), 0);
  let sent = 0;

  async function move(batch: Job[]): Promise<void> {
    const [owners, roots] = [batch.flatMap((job) => job.owners), batch.flatMap((job) => job.roots)];
    const places = owners.flatMap((owner) =>
      [...owned.get(owner)!.stores].flatMap((store) => rangesOf(owner).map((range) => ({ store, range }))),
    );
    async function* records(): AsyncGenerator<StoredRecord> {
      for (const { store, range } of places) yield* entriesIn(db, store, range);
    }
    await there.begin(owners);
    await inPages(records(), async (page) => {
      await there.add(page);
      onProgress(Math.min(1, (sent += page.length) / total));
    });
    await there.commit(
      await Promise.all(
        roots.map(async ({ store, key }) => ({ store, key, value: await db.get(store, key) })),
      ),
    );
    await writeSafely(db, (store) => [
      ...roots.map(({ store: name, key }) => store(name).delete(key)),
      ...places.map(({ store: name, range }) => store(name).delete(range)),
    ]);
    onProgress(Math.min(1, (sent += owners.length) / total));
  }

  /** One job that cannot be stored holds no other back. */
  async function tryToMove(batch: Job[]): Promise<void> {
    try {
      await move(batch);
    } catch (error) {
      if (!(error instanceof NotStored)) throw error;
      if (batch.length === 1) outcome.failures.push(error.message);
      else for (const job of batch) await tryToMove([job]);
    }
  }

  let [batch, records] = [[] as Job[], 0];
  for (const job of free) {
    batch.push(job);
    if ((records += sizeOf(job)) < BATCH_RECORDS && job !== free.at(-1)) continue;
    await tryToMove(batch);
    [batch, records] = [[], 0];
  }
  if (clashing.length + outcome.failures.length === 0)
    await writeSafely(db, (store) =>
      [...others, ...(tookSettings ? ['settings'] : [])].map((name) => store(name).clear()),
    );
  return outcome;
}

/** The names that the list shows for the jobs. */
async function rowsOf(db: IDBPDatabase, jobs: Job[]): Promise<string[]> {
  const names: string[] = [];
  for (const { store, key } of jobs.flatMap(({ roots }) => roots))
    for (const record of [await db.get(store, key)].flat())
      if (store === 'groups' || record.listed) names.push(record.name);
  return names;
}

export async function inPages(
  entries: AsyncIterable<StoredRecord>,
  send: (page: StoredRecord[]) => Promise<void>,
): Promise<void> {
  const page: StoredRecord[] = [];
  for await (const entry of entries) if (page.push(entry) === PAGE) await send(page.splice(0));
  if (page.length > 0) await send(page);
}
