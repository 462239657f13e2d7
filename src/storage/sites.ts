import type { Bytes } from '../lib/bytes';
import type { Reap } from '../model/jobs/reap';
import type { Address } from '../model/jobs/reap-address';

/** An address as it is stored and as it shall be. `bytes` are those of a new copy. */
export interface AddressChange {
  was?: Address;
  now?: Address;
  bytes?: Bytes;
}

export interface SiteReader {
  reap(id: string): Promise<Reap | undefined>;
  reaps(): Promise<Reap[]>;
  /** In the order of their URLs. */
  addresses(id: string): Promise<Address[]>;
  /** A page or small file; undefined where it is missing or no longer has its hash. */
  body(url: string, sha256: string): Promise<Bytes | undefined>;
}

export interface SiteStore extends SiteReader {
  /** Deletes the reaps whose group has been removed. */
  sweep(): Promise<void>;
  /** All or nothing, the crawl's state and the tally on its group included. */
  commit(reap: Reap, changes: readonly AddressChange[]): Promise<void>;
  /** Tells the tabs how the reap stands, without storing it. */
  announce(reap: Reap): Promise<void>;
}
