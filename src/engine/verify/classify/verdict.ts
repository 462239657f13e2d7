import type { Changes, Download, Source } from '../../../model/download';
import type { Problem } from '../../../model/problem';
import type { Range } from '../../../model/range';

/** A Last-Modified that had moved when it was last seen, and may be following the clock. */
export interface Drift {
  lastModified: string;
  at: number;
}

/** What was asked and what is known. */
export interface Exchange {
  /** Absent for a plain GET. */
  asked?: Range;
  download: Download;
  source: Source;
  now: number;
  drift?: Drift;
  /** Where a `compare` verdict found the reply to start. */
  located?: number;
}

/** The reply's bytes belong at `offset`. */
export interface Take {
  kind: 'take';
  offset: number;
  /** Where the reply says that it ends. */
  end?: number;
  /** It is the file from its start to its end, whatever was asked. */
  whole: boolean;
  /** Its position is assumed: only an overlap can prove it. */
  assumed: boolean;
  learned: Changes;
  learnedOfSource: Partial<Source>;
}

export type Verdict =
  | Take
  /** Find its position by the stored bytes: up to `early` bytes before the one asked for, or at the file's start. */
  | { kind: 'compare'; early: number; orWhole: boolean; otherwise?: Problem }
  /** Discard it, and ask this source for less from now on. */
  | { kind: 'narrow'; ceiling: NonNullable<Source['ceiling']> }
  | { kind: 'wait'; problem: Problem; ms?: number; drift?: Drift }
  | { kind: 'ask'; problem: Problem };
