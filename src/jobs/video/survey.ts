// Sums up a video's segments as stretches, from which its files are laid out.
import { HOLE_SECONDS, lanesOf, timeBetween, type Span, type Stream } from '../../formats/media/span';
import type { Range } from '../../lib/range';
import type { Segment } from '../../model/jobs/playlist';
import type { Stretch, Survey } from '../../model/jobs/survey';
import type { Video } from '../../model/jobs/video';

/** Timestamps that are further than this from where they belong have started anew. */
export const JUMP_SECONDS = 10;

/** A span is absent where its segment is missing or unreadable. */
export function surveyOf(
  tracks: Video['tracks'],
  segments: readonly (readonly Segment[])[],
  spans: readonly (readonly (Span | undefined)[])[],
): Survey {
  const hasOwnSound = tracks.some(({ kind }, track) => kind === 'audio' && segments[track]?.length);
  return tracks.map(({ kind }, track) => {
    if (kind === 'subtitles') return [];
    const wanted = ({ streams }: Span): Stream[] => {
      if (kind === 'audio') return streams.filter(({ type }) => type !== 'video');
      // The sound that was chosen takes the place of any that comes with the pictures.
      const isReplaced = hasOwnSound && streams.some(({ type }) => type === 'video');
      return streams.filter(({ type }) => !isReplaced || type !== 'audio');
    };
    const own = (spans[track] ?? []).map((span) => span && { ...span, streams: wanted(span) });
    return stretchesOf(segments[track] ?? [], own);
  });
}

function stretchesOf(segments: readonly Segment[], spans: readonly (Span | undefined)[]): Stretch[] {
  const stretches: Stretch[] = [];
  let open: Stretch | undefined;
  let missing = 0;
  for (const [index, { discontinuity, gapBefore = 0, seconds, period, offset = 0 }] of segments.entries()) {
    const span = spans[index];
    if (discontinuity) open = undefined;
    missing += gapBefore;
    if (!span) {
      missing += seconds;
      continue;
    }
    const shown = ({ type, timing }: Stream): number | undefined =>
      type === 'other' || timing?.start === undefined
        ? undefined
        : timing.start + (timing.delay ?? 0) - offset;
    const starts = span.streams.flatMap((stream) => shown(stream) ?? []);
    const start = starts.toSorted((a, b) => timeBetween(b, a))[0];
    const expected = open ? open.seconds + missing : 0;
    let at =
      open?.start === undefined || start === undefined
        ? expected
        : expected + timeBetween(open.start + expected, start);
    const jumps = at > expected + JUMP_SECONDS || (open && goesBack(open, span, at, start, shown, seconds));
    if (!open || jumps || !fits(open, span) || (open.start === undefined) !== (start === undefined)) {
      stretches.push(
        (open = { segments: [], container: span.container, period, start, seconds: 0, streams: [] }),
      );
      at = 0;
    }
    missing = 0;
    extend(open.segments, { start: index, end: index + 1 }, 0);
    for (const stream of span.streams)
      add(open, stream, index, at + timeBetween(start ?? 0, shown(stream) ?? start ?? 0));
  }
  return stretches;
}

/** Every stream begins well before the end of what it has already covered. */
function goesBack(
  stretch: Stretch,
  { streams }: Span,
  at: number,
  start: number | undefined,
  shown: (stream: Stream) => number | undefined,
  seconds: number,
): boolean {
  const leads = streams.flatMap((stream) => {
    const [own, end] = [
      shown(stream),
      stretch.streams.find(({ id }) => id === stream.id)?.covers.at(-1)?.end,
    ];
    return own === undefined || end === undefined ? [] : end - at - timeBetween(start ?? 0, own);
  });
  return leads.length > 0 && leads.every((lead) => lead > Math.max(HOLE_SECONDS, seconds / 2));
}

function fits(stretch: Stretch, span: Span): boolean {
  const lanes = lanesOf(stretch.streams);
  const agree = (a: unknown, b: unknown): boolean => a === undefined || b === undefined || a === b;
  return (
    stretch.container === span.container &&
    [...lanesOf(span.streams)].every(([lane, stream]) => {
      const known = stretch.streams.find(({ id }) => id === stream.id);
      if (!stream.timing || stream.type === 'other') return true;
      if (!known) return !lanes.has(lane);
      const fields = ['type', 'codec', 'rate', 'channels'] as const;
      return known.first === undefined || fields.every((field) => agree(known[field], stream[field]));
    })
  );
}

function add(stretch: Stretch, { timing, ...format }: Stream, index: number, at: number): void {
  let known = stretch.streams.find(({ id }) => id === format.id);
  if (!known) stretch.streams.push((known = { ...format, covers: [] }));
  if (!timing) return;
  if (known.first === undefined)
    Object.assign(known, format, { first: index, codec: format.codec ?? known.codec });
  known.last = index;
  if (format.type === 'other') return;
  const edges = [0, ...(timing.holes ?? []).flatMap(({ start, end }) => [start, end]), timing.length];
  const slack = Math.max(HOLE_SECONDS, 2.5 * timing.step);
  for (let edge = 0; edge < edges.length; edge += 2)
    extend(known.covers, { start: at + (edges[edge] ?? 0), end: at + (edges[edge + 1] ?? 0) }, slack);
  stretch.seconds = Math.max(stretch.seconds, at + timing.length);
}

/** Adds a range at the end, as a part of the last one if it begins within `slack` of that. */
function extend(ranges: Range[], added: Range, slack: number): void {
  const last = ranges.at(-1);
  if (last && added.start <= last.end + slack) last.end = Math.max(last.end, added.end);
  else ranges.push(added);
}
