// Whether segments cover the time that their playlist gives them. A playlist's durations are often a little off,
// so between two segments a fault needs their timestamps and the playlist to agree on it. Time that is lacking is
// damage where the packets show a loss, and otherwise a flaw of the source.
import { HOLE_SECONDS, lanesOf, timeBetween, type Span, type Timing } from '../../formats/media/span';
import type { Segment } from '../../model/jobs/playlist';

/** Encoders that work segment by segment leave a frame or two between them. */
const FRAMES_OFF = 2.5;
export const SECONDS_OFF = 0.2;

export type Flaw = 'hole' | 'jumps' | 'shorter';

export interface Timed {
  segment: Segment;
  span: Span;
}

/** One stream on both sides of a seam. */
interface Crossing {
  own: Timing;
  next: Timing;
  hole: number;
}

/** A neighbour is absent where a discontinuity or the track's end lies between. */
export function faultOf(own: Timed, before?: Timed, after?: Timed): 'short' | 'misplaced' | Flaw | undefined {
  const [entry, exit] = [before && seamOf(before, own), after && seamOf(own, after)];
  // A clock that starts anew goes on from there. A segment in the wrong place fits neither neighbour.
  const sides = [...(before ? [entry] : []), ...(after ? [exit] : [])];
  if (sides.length > 0 && sides.every((side) => side === 'jumps')) return 'misplaced';
  // A first segment's duration often includes the delay of reordered pictures.
  const startsLate = !before && shortfallOf(own) > 2;
  if (startsLate && timingsOf(own.span).some(({ counter }) => (counter?.first ?? 0) > 1)) return 'short';
  if (after) return exit ?? (startsLate ? 'shorter' : undefined);
  const { seconds, rounded } = own.segment;
  const lacksFrames =
    !rounded && timingsOf(own.span).every(({ length, step }) => seconds - length > step / 2);
  if (shortfallOf(own) <= 1) return lacksFrames && endsUnevenly(own.span) ? 'short' : undefined;
  return breaksOff(own.span, before?.span) ? 'short' : 'shorter';
}

function seamOf(own: Timed, next: Timed): 'short' | Flaw | undefined {
  const { seconds, rounded } = own.segment;
  const [pictures, sound] = ['video0', 'audio0'].map((lane) => crossingOf(lane, own.span, next.span));
  const both = [pictures, sound].filter((crossing) => crossing !== undefined);
  if (both.length === 0) return shortfallOf(own) > 1 ? 'shorter' : undefined;
  const far = Math.max(SECONDS_OFF, 0.75 * Math.min(seconds, next.segment.seconds));
  const isFar = ({ own, hole }: Crossing): boolean =>
    Math.abs(hole) > far && Math.abs(own.length + hole - seconds) > (rounded ? 0.5 : 0) + SECONDS_OFF;
  if (both.every(isFar)) return 'jumps';
  const lacks = ({ own, hole }: Crossing): boolean =>
    hole > FRAMES_OFF * own.step && seconds - own.length > FRAMES_OFF * own.step;
  const lacksAny = ({ own, hole }: Crossing): boolean => hole > own.step / 2;
  const lacksPictures = pictures && (sound ? both.every(lacksAny) : lacks(pictures));
  const isVouchedFor = both.every(countsOn) && !pictures?.own.endsOpen;
  if (lacksPictures && !isVouchedFor) return 'short';
  // A broken count shows lost packets, unless the packager began it anew on either side.
  const hasLoss = (one: Crossing): boolean =>
    !countsOn(one) &&
    (one.next.counter?.first ?? 0) > 1 &&
    ((one.own.counter?.first ?? 0) > 1 ||
      Boolean(pictures?.own.endsOpen) ||
      both.every((other) => other === one || countsOn(other)));
  if (both.some((one) => lacks(one) && hasLoss(one))) return 'short';
  return both.some((one) => lacks(one) && one.hole > HOLE_SECONDS) ? 'hole' : undefined;
}

function crossingOf(lane: string, a: Span, b: Span): Crossing | undefined {
  const [own, next] = [a, b].map(({ streams }) => lanesOf(streams).get(lane)?.timing);
  if (own?.start === undefined || next?.start === undefined) return undefined;
  return { own, next, hole: timeBetween(own.start + own.length, next.start) };
}

function countsOn({ own, next }: Crossing): boolean {
  return own.counter !== undefined && own.counter.next === next.counter?.first;
}

/** A video that just ends early closes its last frame, and its streams end together. */
function breaksOff(span: Span, before?: Span): boolean {
  const timings = timingsOf(span);
  const lacksStream = span.container === 'ts' && timings.length < timingsOf(before ?? span).length;
  return lacksStream || timings.some(({ endsOpen }) => endsOpen) || endsUnevenly(span);
}

/** Only MPEG-TS can be cut between two frames and leave no other trace. */
function endsUnevenly(span: Span): boolean {
  const timings = timingsOf(span);
  const ends = timings.map(({ start = 0, delay = 0, length }) => start + delay + length);
  const allowed = Math.max(HOLE_SECONDS, ...timings.map(({ step }) => step));
  return span.container === 'ts' && Math.max(...ends) - Math.min(...ends) > allowed;
}

/** The time that it lacks, as a multiple of what a playlist may be off by. */
function shortfallOf({ segment: { seconds, rounded }, span }: Timed): number {
  const timings = timingsOf(span);
  const allowed = Math.max(rounded ? 1 : SECONDS_OFF, ...timings.map(({ step }) => FRAMES_OFF * step));
  return (seconds - Math.max(0, ...timings.map(({ length }) => length))) / allowed;
}

function timingsOf({ streams }: Span): Timing[] {
  return streams.flatMap(({ type, timing }) => (timing && type !== 'other' ? [timing] : []));
}
