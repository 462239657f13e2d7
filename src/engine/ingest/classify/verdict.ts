import type { Changes, Download, Source } from '../../../model/download';
import type { Validators } from '../../../model/evidence';
import type { Problem } from '../../../model/problem';
import type { Range } from '../../../lib/range';

/** What was asked and what is known. */
export interface Exchange {
  /** Absent for a plain GET. */
  asked?: Range;
  download: Download;
  source: Source;
  /** The time of day. */
  now: number;
  /** The body has been found to match the download's checksum. */
  matchesChecksum?: boolean;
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
  validators: Validators;
  learned: Changes;
  learnedOfSource: Partial<Source>;
}

export type Verdict =
  | Take
  /** Find its position by the stored bytes: up to `early` bytes before the one asked for, or at the file's start. */
  | { kind: 'compare'; early: number; orWhole: boolean; otherwise?: Problem }
  /** Discard it, and ask this source for less from now on. */
  | { kind: 'narrow'; ceiling: NonNullable<Source['ceiling']>; encoded?: boolean }
  /** Discard it: it came from a node with another tag, or is another version. */
  | { kind: 'other-tag' }
  | { kind: 'wait'; problem: Problem; ms?: number }
  | { kind: 'ask'; problem: Problem; ms?: number };
