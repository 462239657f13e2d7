import { MiB } from '../../lib/bytes';
import type { Proof } from '../download';
import type { Crawl, Reap, ReapOptions } from './reap';
import { isFinished, type DownloadState } from '../status';
import type { SegmentPlace } from './playlist';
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

/** A repository, a release or a site: references to downloads, shown as one row. */
export interface Group {
  /** The link that it came from, without credentials. */
  id: string;
  name: string;
  order: number;
  addedAt: number;
  /** When its files were last listed. */
  listedAt?: number;
  tally: Tally;
  /** Of a reaped site, whose files are still being found while it runs. */
  crawl?: Crawl & Pick<Reap, 'root'> & Pick<ReapOptions, 'purpose'>;
  video?: Video;
}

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

/** That of its crawl, or else the first in `PRECEDENCE` that any of its files is in. */
export function stateOfGroup({ crawl, video, tally }: Group): DownloadState {
  if (crawl) return crawl.state === 'done' ? 'complete' : crawl.state;
  const state = PRECEDENCE.find((state) => tally.states[state]) ?? 'queued';
  return video ? stateOfVideo(video, state) : state;
}

/** A segment that has failed is first tried under a new link, and those that have arrived are checked. */
function stateOfVideo({ checked, trouble }: Video, ofSegments: DownloadState): DownloadState {
  if (ofSegments !== 'blocked' && (checked || !isFinished(ofSegments))) return ofSegments;
  if (trouble) return trouble.retries ? 'waiting' : 'blocked';
  return ofSegments === 'blocked' ? 'waiting' : 'verifying';
}

export type VideoGroup = Group & { video: Video };

export function isVideo(group: Group): group is VideoGroup {
  return group.video !== undefined;
}

/** Every segment is in the store, whether or not it has passed its check. */
export function hasAllSegments({ tally: { files, states } }: Group): boolean {
  return (states.complete ?? 0) + (states.saved ?? 0) === files;
}
