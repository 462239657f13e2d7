// What a video's stored segments turned out to hold. Times are in seconds.
import type { Range } from '../../lib/range';

/** `bare` is sound without any container. */
export type Container = 'ts' | 'mp4' | 'webm' | 'bare';

export interface StreamFormat {
  /** Its number in the container. */
  id: number;
  type: 'video' | 'audio' | 'other';
  /** Absent where the segment leaves that to an earlier one. */
  codec?: string;
  rate?: number;
  channels?: number;
  language?: string;
  /** It lacks the description that an MP4's track begins with. */
  undescribed?: boolean;
}

/** Segments of one track that go on from each other, with the same streams. */
export interface Stretch {
  /** By index. Those between these ranges are missing. */
  segments: Range[];
  container: Container;
  period?: number;
  /** Its first timestamp. Absent where its segments carry none. */
  start?: number;
  seconds: number;
  /** With the segments in which each stream first and last has something, and the time that it covers from `start`. */
  streams: (StreamFormat & { first?: number; last?: number; covers: Range[] })[];
}

/** Each track's stretches. Subtitles have none. */
export type Survey = Stretch[][];

/** How the saved video differs from one whole MP4. `name` is a track, a format, or a segment's number. */
export type VideoNote = { name: string } & (
  | { reason: 'gaps'; gaps: Range[]; count: number }
  | { reason: 'marked-missing'; seconds: number }
  | { reason: 'absent' | 'unsupported' | 'no-subtitles' | 'some-subtitles' | 'out-of-step' | 'as-it-is' }
  | { reason: 'no-sound' | 'unended' }
  | { reason: 'missing' | 'shorter' | 'jumps' | 'several-files'; count: number }
);
