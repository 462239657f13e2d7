import { KiB } from '../../model/bytes';
import { sizeOf, subtractRanges, type Range, type RangeSet } from '../../model/range';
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

/** The lowest range that is needed and not claimed, if it starts near enough to the unbroken prefix. */
export function nextRange(
  needed: RangeSet,
  claims: readonly Range[],
  span: (unclaimed: number) => number,
  tuning: Tuning,
): Range | undefined {
  const unclaimed = subtractRanges(needed, claims);
  const [first] = unclaimed;
  if (!first || first.start - (needed[0]?.start ?? 0) > tuning.window) return undefined;
  const length = span(sizeOf(unclaimed));
  // A small remainder is not left for a request of its own.
  return first.end - first.start < 1.1 * length ? first : { start: first.start, end: first.start + length };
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

export interface Pace {
  unread: Range;
  speed: number;
}

/** Which connection a free one should relieve, and from which offset, so that both end together. */
export function takeOver<T extends Pace>(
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
