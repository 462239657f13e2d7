import type { Bytes } from '../lib/bytes';
import type { Reap } from '../model/jobs/reap';
import type { Address } from '../model/jobs/reap-address';

/** An address as it is stored and as it shall be. `bytes` are those of a new copy. */
export interface AddressChange {
  was?: Address;
  now?: Address;
  bytes?: Bytes;
}

/** Any method may reject with the problem `storage-full` or `storage-failed`. */
export interface ReapStore {
  /** Deletes the reaps whose group has been removed. */
  sweep(): Promise<void>;
  reaps(): Promise<Reap[]>;
  addresses(id: string): Promise<Address[]>;
  /** Undefined where it is missing or damaged. */
  body(url: string, sha256: string): Promise<Bytes | undefined>;
  /** All or nothing, the crawl's state and the tally on its group included. */
  commit(reap: Reap, changes: readonly AddressChange[]): Promise<void>;
  /** Tells the tabs how the reap stands, without storing it. */
  announce(reap: Reap): Promise<void>;
}
