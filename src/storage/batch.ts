import type { ChecksumList, PieceHashes } from '../model/checksum';
import type { Download } from '../model/download';
import type { GroupChange, Member } from '../model/jobs/group';
import type { LogEntry } from '../model/live';
import type { Settings } from '../model/settings';
import type { Chunk } from './bytes';

/** One download's new record and the chunk changes that it counts. */
export interface Write {
  download: Download;
  /** The store holds nothing under its key yet. */
  isNew?: boolean;
  /** Replaces a chunk that starts at the same offset. */
  put?: Chunk[];
  /** Chunks to delete, by start. */
  drop?: number[];
  /** Delete every chunk of this key, of any generation, first. */
  clear?: boolean;
  pieces?: PieceHashes;
  log?: LogEntry[];
}

/** All or nothing. */
export interface Batch {
  writes?: Write[];
  /** Downloads to delete with their chunks, piece hashes and log. */
  remove?: string[];
  /** The store keeps each tally itself, from the downloads that name the group. */
  groups?: GroupChange[];
  members?: Member[];
  /** Needed in every batch that takes a download out of a group that stays. */
  removeMembers?: Omit<Member, 'path'>[];
  /** Groups to delete with their members. */
  removeGroups?: string[];
  settings?: Settings;
  /** Replaces them all. */
  checksumLists?: ChecksumList[];
}
