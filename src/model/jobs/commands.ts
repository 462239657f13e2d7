import type { Problem } from '../problem';
import type { Collection } from './listing';
import type { ReapOptions } from './reap';
import type { SkipReason } from './reap-address';
import type { VideoNote } from './survey';

/** How a site is refreshed. Other kinds have no choices. */
export interface Refresh {
  /** Takes whatever is already stored as it is. */
  fast?: boolean;
  /** The user has agreed that it may drop most of what it had. */
  acceptsLoss?: boolean;
  /** Changes to its selection. */
  options?: Partial<ReapOptions>;
}

/** A path or an address that a job met and did not take. */
export type LeftOut = { name: string } & (
  | { reason: SkipReason | 'declined' }
  | { reason: 'withheld'; detail: string }
  | { reason: 'failed'; problem: Problem }
  | VideoNote
);

/** What every kind of job takes, besides `pause`, `resume` and `remove`. */
export interface JobCommands {
  /**
   * Reads the job's stored link again. A site starts another run, and a video renews its segments' links. A collection
   * gives what is listed now and changes nothing yet, since its update may need the user's word.
   */
  refresh(input: { id: string } & Refresh): Collection | undefined;
  leftOut(input: { id: string }): LeftOut[];
}
