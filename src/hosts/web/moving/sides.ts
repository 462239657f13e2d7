// What the two tabs of a move share.
import type { IDBPDatabase } from 'idb';
import { ENGINE_LOCK, HANDOVER_CHANNEL, LEND } from '../../../model/command';
import { Database } from '../../../storage/idb/database';
import type { Arrival } from '../../../storage/idb/move/arrival';
import type { StoredRecord } from '../../../storage/idb/move/owners';

export interface Calls extends Arrival {
  version(): Promise<number>;
  addCollections(entries: StoredRecord[]): Promise<void>;
  addWritten(entries: StoredRecord[]): Promise<void>;
  /** The new tab becomes the app, and shows these words. */
  end(words: string): Promise<void>;
}

export type Answer = { output: unknown } | { failure: string } | 'gone';

const ASK_EVERY_MS = 250;
/** A move copies whole records, so it has a connection of its own. */
const database = new Database(() => undefined);

/** Stops this address's engine, which stores what it has fetched, and keeps it stopped until `work` is done. */
export async function withEngineStopped<T>(work: (db: IDBPDatabase) => Promise<T>): Promise<T> {
  const channel = new BroadcastChannel(HANDOVER_CHANNEL);
  const asking = setInterval(() => channel.postMessage(LEND), ASK_EVERY_MS);
  return navigator.locks.request(ENGINE_LOCK, async () => {
    clearInterval(asking);
    channel.close();
    return work((await database.use(async (db) => db)) as unknown as IDBPDatabase);
  });
}
