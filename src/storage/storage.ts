// Any method here may reject with the problem `storage-full` or `storage-failed`.
import type { Group } from '../model/jobs/group';
import type { CookieStore } from '../model/net/cookie';
import type { Removal } from '../model/removal';
import type { Batch } from './batch';
import type { ByteReader } from './bytes';
import type { RecordReader } from './records';
import type { SiteReader, SiteStore } from './sites';

/** What a front end and saving hold. Any number may read while the one writer writes. */
export interface StorageReader extends RecordReader, ByteReader {
  sites: SiteReader;
}

/** What the engine holds. Records and bytes share one commit, so that a record never counts bytes that are not stored. */
export interface Store extends RecordReader, ByteReader {
  commit(batch: Batch): Promise<void>;
}

/** What the one writer holds. */
export interface Storage extends Store {
  sites: SiteStore;
  cookies: CookieStore;
  putRemoval(removal: Removal): Promise<void>;
  deleteRemoval(id: string): Promise<void>;
  /** Sets the one listener that hears of the groups that each commit changed, with their new tallies. */
  onGroups(listener: (groups: Group[]) => void): void;
}
