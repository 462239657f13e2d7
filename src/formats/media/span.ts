// What a segment holds, and what time it covers. Times are in seconds.
import type { Range } from '../../lib/range';
import type { Container, StreamFormat } from '../../model/jobs/survey';

export interface Timing {
  /** In decoding order. Absent where the segment carries no timestamp. */
  start?: number;
  /** How much later than `start` it is first shown. */
  delay?: number;
  length: number;
  /** The length of one frame, and so how exact the rest is. */
  step: number;
  /** Where sound pauses, counted from `start`. */
  holes?: Range[];
  /** The number of its first packet, and the one that a packet after its last would have. */
  counter?: { first: number; next: number };
  /** Nothing marks the end of its last frame. */
  endsOpen?: boolean;
}

/** Without `timing`, it is declared and has nothing in this segment. */
export interface Stream extends StreamFormat {
  timing?: Timing;
}

export interface Span {
  container: Container;
  streams: Stream[];
}

export const TICKS = 90_000;
/** MPEG-TS timestamps have 33 bits. */
const WRAP_SECONDS = 2 ** 33 / TICKS;
/** A shorter pause in the sound is an encoder's rounding. */
export const HOLE_SECONDS = 0.3;
/** Taken for the length of a frame that has no other beside it. */
const LONE_FRAME = { video: 0.1, audio: 1 };

/** The difference between two timestamps, either of which may have wrapped. */
export function timeBetween(from: number, to: number): number {
  return to - from - WRAP_SECONDS * Math.round((to - from) / WRAP_SECONDS);
}

/** For frames that state no lengths of their own. */
export function timingOf(times: readonly number[], type: Stream['type']): Timing {
  const first = times[0] ?? 0;
  const sorted = times.map((time) => timeBetween(first, time)).sort((a, b) => a - b);
  const steps = sorted.slice(1).map((time, index) => time - (sorted[index] ?? 0));
  // Pictures that come unevenly may rest on the last one for any time.
  const longest = steps.reduce((most, step) => Math.max(most, step), 0);
  const [earliest = 0, latest = 0] = [sorted[0], sorted.at(-1)];
  return {
    start: first + earliest,
    length: latest - earliest + (steps.at(-1) ?? 0),
    step: longest || LONE_FRAME[type === 'video' ? type : 'audio'],
  };
}

/** Each stream under a name that it keeps from segment to segment: `video0`, `audio0`, `audio1`. */
export function lanesOf<T extends StreamFormat>(streams: readonly T[]): Map<string, T> {
  const counts = { video: 0, audio: 0, other: 0 };
  return new Map(streams.map((stream) => [`${stream.type}${counts[stream.type]++}`, stream]));
}
