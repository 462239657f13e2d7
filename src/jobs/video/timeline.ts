// Whether segments cover the time that their playlist gives them. A playlist's durations are often a little off,
// so between two segments a fault needs their timestamps and the playlist to agree on it.
import { timeBetween, type Span } from '../../formats/media/segment-span';
import type { Segment } from '../../model/jobs/playlist';

/** Encoders that work segment by segment leave a frame or two between them. */
const FRAMES_OFF = 2.5;
const SECONDS_OFF = 0.2;

/** For a segment that no other goes on from. */
export function endsEarly(segment: Segment, span: Span): boolean {
  return shortfallOf(segment, span) > 1;
}

/** For a segment that goes on from no other. Its duration often includes the delay of reordered pictures. */
export function startsLate(segment: Segment, span: Span): boolean {
  return shortfallOf(segment, span) > 2;
}

/** The time that it lacks, as a multiple of what a playlist may be off by. */
function shortfallOf({ seconds, rounded }: Segment, { length, step, pictures }: Span): number {
  const allowed = Math.max(rounded ? 1 : SECONDS_OFF, FRAMES_OFF * (pictures?.step ?? step));
  return (seconds - Math.max(length, pictures?.length ?? 0)) / allowed;
}

/** `short` is said of `segment`, and `misplaced` of the one after it. */
export function faultAfter(segment: Segment, own: Span, next: Span): 'short' | 'misplaced' | undefined {
  // Sound may end before the pictures do.
  const [a, b] =
    Boolean(own.pictures) === Boolean(next.pictures)
      ? [own, next]
      : [own.pictures ?? own, next.pictures ?? next];
  const hole = holeBetween(a, b);
  if (hole === undefined) return endsEarly(segment, own) ? 'short' : undefined;
  const allowed = FRAMES_OFF * a.step;
  const far = Math.max(allowed, Math.min(SECONDS_OFF, segment.seconds / 2));
  if (
    Math.abs(hole) > far &&
    Math.abs(a.length + hole - segment.seconds) > (segment.rounded ? far + 0.5 : far)
  )
    return 'misplaced';
  const lacksPictures =
    a.pictures && b.pictures && (holeBetween(a.pictures, b.pictures) ?? 0) > a.pictures.step / 2;
  const lacks = lacksPictures ? hole > a.step / 2 : hole > allowed && segment.seconds - a.length > allowed;
  return lacks ? 'short' : undefined;
}

function holeBetween(a: Span, b: Span): number | undefined {
  return a.start === undefined || b.start === undefined
    ? undefined
    : timeBetween(a.start + a.length, b.start);
}
