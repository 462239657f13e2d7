import { MiB } from '../../lib/bytes';
import type { FileSpec, Proof } from '../download';
import type { ArchiveSelection } from './archive';
import type { Crawl, Reap, ReapOptions } from './reap';
import { isFinished, type DownloadState, type Status } from '../status';
import type { SegmentPlace, VideoChoice } from './playlist';
import type { Video } from './video';

/** A group's downloads, summed. The store keeps it in step with them, in the same transactions. */
export interface Tally {
  files: number;
  stored: number;
  /** Of the files whose length is known. */
  total: number;
  /** How many files have no known length. */
  unsized?: number;
  states: Partial<Record<DownloadState, number>>;
  proofs: Partial<Record<Proof, number>>;
}

export type JobLink = Pick<FileSpec, 'url' | 'headers' | 'suppliedBy'>;

/** What every kind of job stores. The engine reads only these fields. */
interface GroupBase {
  /** Made from the link that it came from, without credentials. */
  id: string;
  name: string;
  /** The user has named it, and put it into this subfolder, which may be empty. */
  folder?: string;
  order: number;
  addedAt: number;
  /** When its files were last listed. */
  listedAt?: number;
  tally: Tally;
  /** What a refresh reads again. */
  link: JobLink;
  /** How its driver's own work stands, such as a crawl or a check. `stateOfGroup` adds how its downloads stand. */
  status: Status;
  /** The name of one of its files, where the status has that file's problem. */
  heldAt?: string;
  /** For a job that is saved as a whole: the ZIP, or the folder with its `/`, of its last save. */
  savedIn?: string;
  /** For a collection or a video: the user has asked for a save that follows its download. */
  saveWhenDone?: boolean;
  /** Its driver refers to its downloads by key, so it is never the row that moves to a copy of a shared one. */
  keepsKeys?: boolean;
}

/** A repository, a release or a folder. Its files are listed before it is added, so its own work is complete. */
export interface CollectionGroup extends GroupBase {
  kind: 'collection';
  /** Its members are the files that the user picked; these listed paths were left unticked. */
  selection: { declined?: readonly string[] };
  /** What the host listed and would not give. */
  leftOut?: { path: string; reason: string }[];
}

/** A reaped site, whose files are still being found while it runs. The store copies these fields from its `Reap`. */
export interface SiteGroup extends GroupBase {
  kind: 'site';
  selection: ReapOptions;
  crawl: Crawl;
}

/** Its downloads are the segments of one video. It is complete once each has been found whole and in its place. */
export interface VideoGroup extends GroupBase {
  kind: 'video';
  selection: VideoChoice;
  video: Video;
}

/** Members of a ZIP. Its one download is the archive, of which it asks for their bytes alone. */
export interface ArchiveGroup extends GroupBase {
  kind: 'archive';
  selection: ArchiveSelection;
  /** Of its members, unpacked. */
  size: number;
}

/** The record of a job: references to downloads, shown as one row. */
export type Group = CollectionGroup | SiteGroup | VideoGroup | ArchiveGroup;

export type JobKind = Group['kind'];

/** Fields to set on a group, which keeps its others. A new group needs them all. Only the store changes a tally. */
export type GroupChange = {
  [Kind in JobKind]: Pick<Group, 'id'> & Partial<Omit<Extract<Group, { kind: Kind }>, 'tally'>>;
}[JobKind];

export interface Member {
  group: string;
  key: string;
  /** `/`-separated. Saving makes it safe and distinct. */
  path: string;
  place?: SegmentPlace;
}

export const EMPTY_TALLY: Tally = { files: 0, stored: 0, total: 0, states: {}, proofs: {} };

/** A group's files run together only up to this size in all, so that large ones finish, save and free in order. */
export const GROUP_BYTES = 16 * MiB;

const PRECEDENCE = [
  'running',
  'verifying',
  'waiting',
  'queued',
  'paused',
  'blocked',
  'complete',
  'saved',
] as const;

/** Of the states that some part of a row is in, the one that the row shows. */
export function leadingState(has: (state: DownloadState) => unknown): DownloadState {
  return PRECEDENCE.find(has) ?? 'queued';
}

/** The state that its row shows. */
export function stateOfGroup({ kind, status, tally }: Group): DownloadState {
  const ofFiles = leadingState((state) => tally.states[state]);
  switch (kind) {
    case 'collection':
      return ofFiles;
    case 'archive':
      return isFinished(ofFiles) || status.state === 'saved' ? status.state : ofFiles;
    case 'site':
      // A crawl lasts until its large files are whole.
      return status.state;
    case 'video':
      return stateOfVideo(status, ofFiles);
  }
}

/** A segment that has failed is first tried under a new link, and those that have arrived are checked. */
function stateOfVideo({ state, problem }: Status, ofSegments: DownloadState): DownloadState {
  if (ofSegments !== 'blocked' && (state === 'complete' || !isFinished(ofSegments))) return ofSegments;
  if (problem) return state;
  return ofSegments === 'blocked' ? 'waiting' : 'verifying';
}

export function isVideo(group: Group): group is VideoGroup {
  return group.kind === 'video';
}

/** Every segment is in the store, whether or not it has passed its check. */
export function hasAllSegments({ tally: { files, states } }: Group): boolean {
  return (states.complete ?? 0) + (states.saved ?? 0) === files;
}

/** Its members are all stored, and have been neither saved nor found damaged. */
export function awaitsUnpacking(group: Group): group is ArchiveGroup {
  return group.kind === 'archive' && stateOfGroup(group) === 'complete';
}

/** The group as it stands with its reap. */
export function withReap(group: Group, reap: Reap): SiteGroup {
  const { start, status, heldAt, options, root, counts, crawlDelayMs, needsServer, run, savedIn } = reap;
  const crawl = { root, counts, crawlDelayMs, needsServer, run };
  const own = { link: { url: start }, status, heldAt, selection: options, crawl, savedIn };
  return { ...group, ...own, kind: 'site', keepsKeys: true };
}
