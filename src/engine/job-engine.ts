import type { Problem } from '../model/problem';
import type { Bytes } from '../lib/bytes';
import type { Range, RangeSet } from '../lib/range';
import type { Download, FileSpec, Given, Politeness } from '../model/download';
import type { Group, GroupChange, JobLink, Member } from '../model/jobs/group';
import type { StatusEvent } from '../model/status';
import type { FileRequest, Reply } from './ports';

/** A request that a job makes itself, to learn what its files are. */
export interface JobRequest extends FileRequest {
  /** It counts against this group's limits, as one of its files does, and is tried once: the job retries by itself. */
  within?: { group: string; politeness: Politeness };
}

/** A file that a job has found while it runs. */
export interface FoundFile
  extends FileSpec, Pick<Download, 'politeness'>, Pick<Given, 'lenient' | 'anonymous'> {
  /** Its download's key: the URL, with a number as its fragment where several versions are held. */
  key: string;
  group: string;
}

/** A group whose downloads are the parts of one file. */
export interface GroupOfParts {
  group: GroupChange & { order: number; addedAt: number };
  members: Member[];
  /** In the order to fetch them in. */
  files: (JobLink & { key: string } & Pick<Given, 'lenient'>)[];
}

/** What the engine offers every job's driver. A job's files are downloads in a group, like any others. */
export interface JobEngine {
  /** Why the user's settings let nothing run just now. */
  hold(): Problem | undefined;
  /** How much longer the URL's host has asked to be left alone. A request would wait that long. */
  quietMs(url: string): number;
  /** Runs `use` on the reply, under the host's limits. Rejects with a `ProblemError` for a status from 400 on. */
  request<T>(request: JobRequest, use: (reply: Reply) => Promise<T>): Promise<T>;
  /** In the order of `keys`. */
  downloads(keys: readonly string[]): Promise<(Download | undefined)[]>;
  /** Stored bytes. Rejects as `readBytes` does. */
  read(download: Download, range?: Range): Promise<Bytes>;

  /** Leaves the file to the queue, which goes on from what is stored under its key. */
  enqueue(file: FoundFile): Promise<Download>;
  /** Stores as much of a file as the reply gives, and leaves it paused. */
  restore(file: FoundFile, reply: Reply): Promise<void>;
  /** It replaces a group of the same id, and the row `inPlaceOf`. */
  addParts(parts: GroupOfParts, inPlaceOf?: string): Promise<void>;
  /** Puts the download in the group for these ranges alone, and pauses its own row. */
  holdRanges(group: GroupChange, key: string, ranges: RangeSet): Promise<void>;
  /** Changes the group, and notes that it has saved what it held the download for. */
  rangesSaved(group: GroupChange, key: string): Promise<void>;
  /** Takes downloads out of the group. Those that no other row has are deleted. */
  release(group: string, keys: string[]): Promise<void>;

  /**
   * Changes a group that exists. The download `announce` is heard of as changed, by whatever saves finished files.
   * `inView` gives the change anew, in view of what the user has done to the group meanwhile.
   */
  describe(change: GroupChange, announce?: string, inView?: (now: Group) => GroupChange): Promise<void>;
  /** Moves a download along its lifecycle, if `applies` still holds for it. */
  move(key: string, event: StatusEvent, applies: (download: Download) => boolean): Promise<void>;
  /** Gives downloads new links, by key. Their bytes stay. */
  relink(links: ReadonlyMap<string, JobLink>): Promise<void>;
  /** Tries again now those that have failed. */
  requeue(keys: readonly string[]): Promise<void>;
  /** Starts them over, unless they are paused. */
  refetch(keys: readonly string[]): Promise<void>;
}
