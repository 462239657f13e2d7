// Everything in which the saved video will differ from one MP4 with every declared track at full length.
import { HOLE_SECONDS, lanesOf, type Span } from '../../formats/media/span';
import { groupBy } from '../../lib/group-by';
import type { Range } from '../../lib/range';
import type { Segment, TrackKind } from '../../model/jobs/playlist';
import type { Stretch, VideoNote } from '../../model/jobs/survey';
import type { Video } from '../../model/jobs/video';
import { lanesIn, type Layout, type Piece } from './layout';
import type { Flaw } from './timeline';

export interface CheckedTrack {
  segments: readonly Segment[];
  spans: readonly (Span | undefined)[];
  flaws: ReadonlyMap<number, Flaw>;
}

const GAPS_NAMED = 3;
/** Encoders start and end sound and pictures a little apart. */
const EDGE_SECONDS = 0.45;

export function notesOn({ tracks }: Video, checked: readonly CheckedTrack[], layout: Layout): VideoNote[] {
  const sound = tracks.find(({ kind }) => kind === 'audio');
  const notes = [
    ...earlyNotesOn({ tracks }, layout),
    ...notesOnStreams(layout, sound ? sound.segments !== 0 : Boolean(tracks[0]?.hasSound)),
    ...tracks.flatMap((track, index) => notesOnSegments(track, checked[index] as CheckedTrack)),
    ...tracks.flatMap(({ kind }, index) => notesOnGaps(kind, checked[index]?.segments ?? [])),
  ];
  return distinct(notes);
}

/** The playlists and the first segments already show these. */
export function earlyNotesOn({ tracks }: Pick<Video, 'tracks'>, layout: Layout): VideoNote[] {
  return distinct([...notesOnFiles(layout), ...tracks.flatMap(({ notes = [] }) => notes)]);
}

export function segmentNameOf(index: number, kind: TrackKind): string {
  return `${index + 1}${kind === 'audio' ? ' of the sound' : ''}`;
}

function distinct(notes: VideoNote[]): VideoNote[] {
  return [...new Map(notes.map((note) => [JSON.stringify(note), note])).values()];
}

function notesOnFiles({ files }: Layout): VideoNote[] {
  const joined = files.filter(({ muxed }) => !muxed).flatMap(({ pieces }) => pieces.flatMap(lanesIn));
  const name = [...new Set(joined.flatMap(([, { codec }]) => codec ?? []))].join(', ');
  const dropped = files
    .flatMap(({ muxed, pieces }) => (muxed ? pieces : []))
    .flatMap(({ stretch }) =>
      stretch.streams.filter(({ type, first }) => type === 'other' && first !== undefined),
    );
  const parts = new Set(files.map(({ scenes }) => scenes.start)).size;
  return [
    ...(files.some(({ muxed }) => !muxed) ? [{ name, reason: 'as-it-is' } as const] : []),
    ...(parts > 1 ? [{ name: 'format', reason: 'several-files', count: files.length } as const] : []),
    ...dropped.map(({ codec }): VideoNote => ({ name: codec ?? 'an unknown format', reason: 'unsupported' })),
  ];
}

function notesOnStreams({ pieces, seconds }: Layout, promisesSound: boolean): VideoNote[] {
  const declared = pieces.flatMap((piece) =>
    [...lanesOf(piece.stretch.streams)].flatMap(([lane, stream]) =>
      stream.type === 'other' ? [] : [{ lane, stream, covers: placed(piece, stream) }],
    ),
  );
  const lanes = groupBy(declared, ({ lane }) => lane);
  const notes = [...lanes].flatMap(([lane, own]): VideoNote[] => {
    const { type, language = lane.replace(/\D+/, (): string => '#') } = own[0]?.stream ?? {};
    const name = type === 'video' ? 'pictures' : lanes.has('audio1') ? `sound (${language})` : 'sound';
    const covers = own.flatMap(({ covers }) => covers).sort((a, b) => a.start - b.start);
    if (covers.length === 0) return [{ name, reason: 'absent' }];
    const gaps: Range[] = [];
    let [end, overlap] = [0, 0];
    for (const [index, cover] of [...covers, { start: seconds, end: seconds }].entries()) {
      const allowed = index === 0 || index === covers.length ? EDGE_SECONDS : HOLE_SECONDS;
      if (cover.start - end > allowed) gaps.push({ start: end, end: cover.start });
      overlap = Math.max(overlap, end - cover.start);
      end = Math.max(end, cover.end);
    }
    return [
      ...(gaps[0]
        ? [{ name, reason: 'gaps', gaps: gaps.slice(0, GAPS_NAMED), count: gaps.length } as const]
        : []),
      ...(overlap > 1 ? [{ name, reason: 'out-of-step' } as const] : []),
    ];
  });
  return promisesSound && !lanes.has('audio0') ? [...notes, { name: 'sound', reason: 'absent' }] : notes;
}

/** What a stream covers, in the whole video's time. */
function placed({ placements }: Piece, { covers }: Stretch['streams'][number]): Range[] {
  return placements.flatMap(({ from, at }, index) => {
    const until = placements[index + 1]?.from ?? Infinity;
    return covers
      .map(({ start, end }) => ({ start: at + Math.max(start, from), end: at + Math.min(end, until) }))
      .filter(({ start, end }) => end > start);
  });
}

function notesOnGaps(kind: TrackKind, segments: readonly Segment[]): VideoNote[] {
  const seconds = segments.reduce((sum, { gapBefore = 0, gapAfter = 0 }) => sum + gapBefore + gapAfter, 0);
  const name = { main: 'video', audio: 'sound', subtitles: 'subtitles' }[kind];
  return seconds > 0 ? [{ name, reason: 'marked-missing', seconds }] : [];
}

function notesOnSegments(
  { kind, language, segments }: Video['tracks'][number],
  { spans, flaws }: CheckedTrack,
): VideoNote[] {
  const missing = [...spans.keys()].filter((index) => !spans[index]);
  if (kind === 'subtitles') {
    const [name, usable] = [language ?? 'unnamed', spans.length - missing.length];
    if (usable === 0) return [{ name, reason: 'no-subtitles' }];
    return usable < (segments ?? spans.length) ? [{ name, reason: 'some-subtitles' }] : [];
  }
  const having = (flaw: Flaw): number[] => [...flaws].flatMap(([index, own]) => (own === flaw ? index : []));
  return (
    [
      ['missing', missing],
      ['shorter', having('shorter')],
      ['jumps', having('jumps')],
    ] as const
  ).flatMap(([reason, [first, ...more]]) =>
    first === undefined ? [] : { name: segmentNameOf(first, kind), reason, count: 1 + more.length },
  );
}
