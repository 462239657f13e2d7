import { KiB } from '../../lib/bytes';
import { type Range, type RangeSet } from '../../lib/range';
import type { Tuning } from '../ports';

/** Taking over costs a connection and what was in flight on it, so it must save at least this much time. */
const WORTH_MS = 250;
/** A connection this many times slower than the others is replaced, not shared. */
const FAR_SLOWER = 8;
const TAPER = 3;

/** How long each range should be, for `connections` of which `free` have nothing to do. */
export function fairSpan(unclaimed: number, connections: number, free: number, tuning: Tuning): number {
  if (connections === 1) return Infinity;
  return Math.max(
    tuning.minRange,
    Math.ceil(Math.min(unclaimed / Math.max(1, free), tuning.window / connections)),
  );
}

/** A hash follows the unbroken prefix. Shorter ranges toward the end leave it less to do after the last byte. */
export function taperedSpan(unclaimed: number, connections: number, tuning: Tuning): number {
  return connections === 1 ? Infinity : Math.max(tuning.chunk, Math.ceil(unclaimed / (TAPER * connections)));
}

/** The lowest stretch of `unclaimed`, if it starts near enough to the unbroken prefix. */
export function nextGap(needed: RangeSet, unclaimed: RangeSet, tuning: Tuning): Range | undefined {
  const [first] = unclaimed;
  return first && first.start - (needed[0]?.start ?? 0) <= tuning.window ? first : undefined;
}

/** So much of a gap, from one of its ends. A small remainder is not left for a request of its own. */
export function partOf(gap: Range, length: number, side: 'start' | 'end'): Range {
  if (gap.end - gap.start < 1.1 * length) return gap;
  return side === 'start'
    ? { start: gap.start, end: gap.start + length }
    : { start: gap.end - length, end: gap.end };
}

/**
 * How much of `rest` to fill before a new request for the rest of the file takes over. Each such change wastes what
 * was in flight, but a hash cannot pass a stretch until it is full, so those toward the end are shorter.
 */
export function stretchOf(rest: number, isHashed: boolean, { window }: Tuning): number {
  const stretch = isHashed ? Math.min(window, Math.max(window / 4, Math.ceil(rest / 2))) : window;
  return rest > 1.25 * stretch ? stretch : rest;
}

/** A claim widened into its neighbours; open-ended where it reaches the file's end, which checks the length. */
export function rangeToAsk(
  claim: Range,
  trusted: RangeSet,
  total: number | undefined,
  overlap: number,
): Range {
  const left = trusted.find(({ start, end }) => start < claim.start && claim.start <= end);
  return {
    start: left ? Math.max(left.start, claim.start - overlap) : claim.start,
    end: claim.end + overlap >= (total ?? Infinity) ? Infinity : claim.end + overlap,
  };
}

export interface Remainder {
  unread: Range;
  speed: number;
}

/** Which connection a free one should relieve, and from which offset, so that both end together. */
export function takeOver<T extends Remainder>(
  busy: readonly T[],
  speed: number,
  setUpMs: number,
  tuning: Tuning,
): { from: T; at: number } | undefined {
  const left = ({ unread }: T): number => unread.end - unread.start;
  const timeLeft = (request: T): number => (1000 * left(request)) / request.speed;
  const [from] = busy.filter((request) => left(request) > 0).sort((a, b) => timeLeft(b) - timeLeft(a) || 0);
  if (!from) return undefined;
  const own = Math.max(speed, from.speed);
  if (!own) return undefined;
  const isFarSlower = from.speed * FAR_SLOWER < own;
  const kept = isFarSlower
    ? 0
    : Math.ceil((from.speed * ((setUpMs / 1000) * own + left(from))) / (own + from.speed));
  const newTime = isFarSlower ? setUpMs + (1000 * left(from)) / own : (1000 * kept) / from.speed;
  const tooSmall = !isFarSlower && left(from) - kept < Math.min(32 * KiB, tuning.minRange);
  return tooSmall || timeLeft(from) - newTime < WORTH_MS ? undefined : { from, at: from.unread.start + kept };
}
