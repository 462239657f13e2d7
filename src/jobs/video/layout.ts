// Where each stretch of a video goes in time, and which files hold it. The main track's stretches are the scenes.
import { lanesOf, timeBetween } from '../../formats/media/span';
import type { Range } from '../../lib/range';
import type { Stretch, Survey } from '../../model/jobs/survey';
import { JUMP_SECONDS } from './survey';

/** What a stretch has from `from` seconds on belongs to this scene, where the stretch's start would be at `at`. */
export interface Placement {
  scene: number;
  from: number;
  at: number;
}

export interface Piece {
  track: number;
  stretch: Stretch;
  /** More than one where something else, such as an ad, comes between. */
  placements: Placement[];
}

export interface VideoFile {
  /** Goes after the video's name. */
  suffix: string;
  extension: string;
  /** Absent where the segments are joined as they are. */
  muxed?: 'mp4' | 'webm' | 'mkv';
  scenes: Range;
  /** In the whole video. */
  time: Range;
  pieces: Piece[];
}

export interface Layout {
  pieces: Piece[];
  files: VideoFile[];
  seconds: number;
}

/** Timestamps that go on within this of where others ended are of the same clock. */
const SAME_CLOCK_SECONDS = 0.5;
/** How many scenes ahead a track's stretch is looked for. */
const REACH = 50;
const IN_MP4 = ['avc', 'hevc', 'vp9', 'av1', 'aac', 'mp3', 'ac3', 'eac3', 'opus', 'flac'];
const IN_WEBM = ['vp8', 'vp9', 'av1', 'opus', 'vorbis'];

export function layoutOf([main = [], ...others]: Survey): Layout {
  const pieces = main.map((stretch, scene): Piece => ({
    track: 0,
    stretch,
    placements: [{ scene, from: 0, at: 0 }],
  }));
  if (main.length > 0)
    for (const [index, own] of others.entries()) pieces.push(...matched(main, own, index + 1));
  // Until now, each `at` counts from the start of its scene's pictures.
  const byScene = main.map((): { stretch: Stretch; placement: Placement; isLast: boolean }[] => []);
  for (const { stretch, placements } of pieces)
    for (const placement of placements)
      byScene[placement.scene]?.push({ stretch, placement, isLast: placement === placements.at(-1) });
  const times: Range[] = [];
  let [origin, end] = [0, 0];
  for (const [scene, own] of byScene.entries()) {
    const lead = Math.min(...own.map(({ placement: { at, from } }) => at + from));
    const after = scene > 0 ? distanceOf(main[scene - 1] as Stretch, main[scene] as Stretch) : undefined;
    origin = after === undefined ? end - lead : origin + after;
    const start = Math.min(end, origin + lead);
    for (const { stretch, placement, isLast } of own) {
      placement.at += origin;
      if (isLast) end = Math.max(end, placement.at + stretch.seconds);
    }
    times.push({ start, end });
  }
  return { pieces, files: filesOf(pieces, times), seconds: end };
}

/** Each stream that has something, under a name that it keeps through the video. */
export function lanesIn({ track, stretch }: Piece): [string, Stretch['streams'][number]][] {
  return [...lanesOf(stretch.streams)]
    .filter(([, { type, first }]) => type !== 'other' && first !== undefined)
    .map(([lane, stream]) => [`${lane} of ${track}`, stream]);
}

/** From one stretch's start to the next one's, where that goes on with the same clock. */
function distanceOf(stretch: Stretch, next: Stretch): number | undefined {
  if (stretch.start === undefined || next.start === undefined || stretch.period !== next.period)
    return undefined;
  const off = timeBetween(stretch.start + stretch.seconds, next.start);
  return Math.abs(off) < SAME_CLOCK_SECONDS ? stretch.seconds + off : undefined;
}

/** Scenes of one clock, each with its start on that clock, and how far a track has filled them. */
interface Chain {
  first: Stretch;
  scenes: { scene: number; start: number }[];
  seconds: number;
  filled: number;
}

/** Gives a track's stretches to the scenes: one each where they are as many, and otherwise by their timestamps. */
function matched(main: Stretch[], own: Stretch[], track: number): Piece[] {
  const isPaired =
    own.length === main.length && own.every(({ period }, index) => period === main[index]?.period);
  const chains: Chain[] = [];
  for (const [scene, stretch] of main.entries()) {
    const startIn = ({ scenes }: Chain): number => {
      const last = scenes.at(-1) as Chain['scenes'][number];
      return last.start + (distanceOf(main[last.scene] as Stretch, stretch) ?? NaN);
    };
    let chain = isPaired ? undefined : chains.slice(-REACH).find((other) => startIn(other) >= 0);
    const start = chain ? startIn(chain) : 0;
    if (!chain) chains.push((chain = { first: stretch, scenes: [], seconds: 0, filled: 0 }));
    chain.scenes.push({ scene, start });
    chain.seconds = start + stretch.seconds;
  }
  let latest = 0;
  return own.map((stretch, index) => {
    const startIn = ({ first, filled }: Chain): number => {
      const off =
        first.start === undefined || stretch.start === undefined
          ? NaN
          : timeBetween(first.start + filled, stretch.start);
      // Sound that ends with the pictures may begin long after them.
      const isShared =
        off > (filled ? -SAME_CLOCK_SECONDS : -JUMP_SECONDS) &&
        (off < JUMP_SECONDS || off + stretch.seconds < first.seconds + 1);
      return filled + (isShared ? off : 0);
    };
    const costOf = (chain: Chain): number => {
      const misfit =
        Math.abs(startIn(chain) - chain.filled) + Math.abs(startIn(chain) + stretch.seconds - chain.seconds);
      const isFull = chain.filled > chain.seconds - SAME_CLOCK_SECONDS;
      return misfit + (isFull ? 1e6 : 0) + (chain.first.period === stretch.period ? 0 : 1e9);
    };
    const costs = chains.slice(latest, latest + REACH).map(costOf);
    // The first of those that fit about as well as any.
    const least = Math.min(...costs);
    latest = isPaired ? index : latest + costs.findIndex((cost) => cost < least + SAME_CLOCK_SECONDS);
    const chain = chains[latest] as Chain;
    const start = startIn(chain);
    chain.filled = start + stretch.seconds;
    const from = Math.max(
      0,
      chain.scenes.findLastIndex((scene) => scene.start <= start + SAME_CLOCK_SECONDS),
    );
    const placements = chain.scenes
      .slice(from)
      .filter((scene, later) => !later || scene.start < chain.filled - SAME_CLOCK_SECONDS)
      .map((scene, later) => ({
        scene: scene.scene,
        from: later ? scene.start - start : 0,
        at: start - scene.start,
      }));
    return { track, stretch, placements };
  });
}

/** A file holds scenes for as long as each stream keeps its format. */
function filesOf(pieces: Piece[], times: Range[]): VideoFile[] {
  const byScene = times.map((): Piece[] => []);
  for (const piece of pieces) for (const { scene } of piece.placements) byScene[scene]?.push(piece);
  const parts: { scenes: Range; formats: Map<string, string>; varies?: boolean }[] = [];
  for (const [scene, own] of byScene.entries()) {
    const formats = own
      .flatMap(lanesIn)
      .map(([lane, { codec, rate, channels }]) => [lane, [codec, rate, channels].join()] as const);
    let part = parts.at(-1);
    const differs = ([lane, format]: readonly [string, string]): boolean =>
      (part?.formats.get(lane) ?? format) !== format;
    if (!part || formats.some(differs))
      parts.push((part = { scenes: { start: scene, end: scene }, formats: new Map() }));
    part.scenes.end++;
    for (const entry of formats) {
      part.varies ||= differs(entry);
      part.formats.set(...entry);
    }
  }
  return parts.flatMap(({ scenes, varies }, index): VideoFile[] => {
    const own = [...new Set(byScene.slice(scenes.start, scenes.end).flat())];
    const time = { start: times[scenes.start]?.start ?? 0, end: times[scenes.end - 1]?.end ?? 0 };
    const suffix = parts.length > 1 ? ` (part ${index + 1})` : '';
    const muxed = varies ? undefined : containerFor(own);
    if (muxed) return [{ suffix, extension: muxed, muxed, scenes, time, pieces: own }];
    return joinable(own).map((joined) => {
      const [{ track, stretch }] = joined as [Piece];
      const extension = stretch.container === 'bare' ? (stretch.streams[0]?.codec ?? '') : stretch.container;
      return { suffix: track ? `${suffix}.sound` : suffix, extension, scenes, time, pieces: joined };
    });
  });
}

function containerFor(pieces: Piece[]): VideoFile['muxed'] {
  const streams = pieces.flatMap(lanesIn);
  if (streams.some(([, { undescribed }]) => undescribed)) return undefined;
  const lanes = [...new Map(streams).values()];
  const fit = (codecs: string[]): boolean => lanes.every(({ codec = '' }) => codecs.includes(codec));
  if (lanes.length === 0 || lanes.filter(({ type }) => type === 'video').length > 1) return undefined;
  return fit(IN_MP4) ? 'mp4' : fit(IN_WEBM) ? 'webm' : fit([...IN_MP4, ...IN_WEBM]) ? 'mkv' : undefined;
}

/** Only MPEG-TS can be joined across a discontinuity. */
function joinable(pieces: Piece[]): Piece[][] {
  const runs: Piece[][] = [];
  for (const piece of pieces.toSorted((a, b) => a.track - b.track)) {
    const last = runs.at(-1)?.at(-1);
    const goesOn =
      last?.track === piece.track && [last, piece].every(({ stretch }) => stretch.container === 'ts');
    if (goesOn) runs.at(-1)?.push(piece);
    else runs.push([piece]);
  }
  return runs;
}
