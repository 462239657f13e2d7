// Copies the packets of a video's segments into one file, a segment at a time.
import {
  AppendOnlyStreamTarget,
  MkvOutputFormat,
  Mp4OutputFormat,
  Output,
  WebMOutputFormat,
  type EncodedPacket,
  type OutputFormat,
} from 'mediabunny';
import { timeBetween } from '../../../formats/media/span';
import { joinBytes, MiB, type Bytes } from '../../../lib/bytes';
import { groupBy } from '../../../lib/group-by';
import { secondsOf } from '../../../model/jobs/playlist';
import { lanesIn, type Piece, type Placement, type VideoFile } from '../layout';
import { Cutter, type Cut } from './cuts';
import { Mp4Mending } from './mp4-mending';
import { framedSegmentsOf, indexesIn, type Source } from './piece-reader';
import { reorderingIn, TrackWriter } from './track-writer';

const WRITE_BYTES = 4 * MiB;
/** Each fragment has a fixed cost, in time and in bytes. */
const FRAGMENT_SECONDS = 2;
/** How many stretches are looked at for the order of their pictures. */
const STRETCHES_PROBED = 8;

interface Lane {
  writer: TrackWriter;
  /** The piece in which it ends. */
  last: Piece;
}

export async function* muxedOf(source: Source, file: VideoFile): AsyncGenerator<Bytes> {
  const written: Bytes[] = [];
  const output = new Output({
    format: formatOf(file),
    target: new AppendOnlyStreamTarget(
      new WritableStream({ write: (bytes) => void written.push(bytes as Bytes) }),
    ),
  });
  try {
    const { lanes, delay } = await addLanes(output, source, file);
    await output.start();
    const mending = file.muxed === 'mp4' ? new Mp4Mending(file.time.end - file.time.start, delay) : undefined;
    const taken = (): Bytes => mending?.pass(written.splice(0)) ?? joinBytes(written.splice(0));
    const tracks = [...groupBy(file.pieces, ({ track }) => track).values()];
    let copies = tracks.map((pieces) => ({ end: -Infinity, steps: copy(source, file, pieces, lanes) }));
    while (copies.length > 0) {
      const behind = copies.reduce((a, b) => (b.end < a.end ? b : a));
      const step = await behind.steps.next();
      if (step.done) copies = copies.filter((other) => other !== behind);
      else behind.end = step.value;
      if (written.reduce((sum, { length }) => sum + length, 0) >= WRITE_BYTES) yield taken();
    }
    await output.finalize();
    yield taken();
  } finally {
    if (output.state === 'started') await output.cancel();
  }
}

function formatOf({ muxed }: VideoFile): OutputFormat {
  if (muxed === 'mp4')
    return new Mp4OutputFormat({ fastStart: 'fragmented', minimumFragmentDuration: FRAGMENT_SECONDS });
  return new (muxed === 'webm' ? WebMOutputFormat : MkvOutputFormat)({ appendOnly: true });
}

/** Every track must be described before any is written, so each is read where it begins. */
async function addLanes(
  output: Output,
  source: Source,
  { pieces, muxed }: VideoFile,
): Promise<{ lanes: Map<string, Lane>; delay: number }> {
  const all = pieces.flatMap((piece) => lanesIn(piece).map(([lane, stream]) => ({ lane, stream, piece })));
  const lanes = new Map<string, Lane>();
  let delay = 0;
  const picturesFirst = all.toSorted((a, b) => b.stream.type.localeCompare(a.stream.type));
  for (const [lane, own] of groupBy(picturesFirst, ({ lane }) => lane)) {
    const isPictures = own[0]?.stream.type === 'video';
    let first: Cut | undefined;
    for (const { piece, stream } of own.slice(0, isPictures ? STRETCHES_PROBED : 1)) {
      // The first group of pictures is never an open one, so the second segment shows more of their order.
      const indexes = indexesIn(piece).filter((index) => index >= (stream.first ?? 0));
      const cutter = new Cutter(piece.stretch.streams);
      const packets: EncodedPacket[][] = [];
      for await (const { bytes, init } of framedSegmentsOf(source, piece, indexes.slice(0, 3))) {
        const cut = (await cutter.cutsOf(bytes, init, [stream.id])).get(stream.id);
        first ??= cut;
        if (packets.push(cut?.packets ?? []) === (isPictures ? 2 : 1)) break;
      }
      if (isPictures && muxed === 'mp4') delay = Math.max(delay, ...packets.map(reorderingIn));
    }
    const { piece, stream } = own.at(-1) as (typeof own)[number];
    const language = source.tracks[piece.track]?.language ?? stream.language;
    lanes.set(lane, {
      writer: new TrackWriter(output, first as Cut, language, isPictures ? delay : 0),
      last: piece,
    });
  }
  return { lanes, delay };
}

/** Copies one track's pieces. After each segment it gives the time in the file that it has reached. */
async function* copy(
  source: Source,
  { scenes, time }: VideoFile,
  pieces: Piece[],
  lanes: Map<string, Lane>,
): AsyncGenerator<number> {
  for (const piece of pieces) {
    const { stretch, placements, track } = piece;
    const segments = source.tracks[track]?.segments ?? [];
    const streams = lanesIn(piece).map(([lane, stream]) => ({
      ...stream,
      ...(lanes.get(lane) as Lane),
      lastIndex: stream.last,
    }));
    const placeOf = (seconds: number): Placement =>
      placements.findLast(({ from }) => from <= seconds) ?? (placements[0] as Placement);
    const cutter = new Cutter(stretch.streams);
    /** Counted from the stretch's start. */
    let reached = 0;
    let previous: number | undefined;
    for await (const { index, bytes, init } of framedSegmentsOf(source, piece)) {
      const cuts = await cutter.cutsOf(
        bytes,
        init,
        streams.map(({ id }) => id),
      );
      const gap = previous === undefined ? 0 : (segments[index]?.gapBefore ?? 0);
      const expected = reached + gap + secondsOf(segments.slice((previous ?? index) + 1, index));
      // Segments without timestamps each count from zero.
      const origin =
        stretch.start === undefined ? 0 : stretch.start + expected + (segments[index]?.offset ?? 0);
      const timeOf = ({ timestamp, duration }: EncodedPacket): number | undefined => {
        const seconds = expected + timeBetween(origin, timestamp);
        reached = Math.max(reached, seconds + duration);
        const { scene, at } = placeOf(seconds);
        return scene >= scenes.start && scene < scenes.end ? at + seconds - time.start : undefined;
      };
      for (const { id, writer, last, lastIndex } of streams) {
        const cut = cuts.get(id);
        if (cut) await writer.write(cut, timeOf);
        if (last === piece && index === lastIndex) writer.close();
      }
      previous = index;
      yield placeOf(reached).at + reached;
    }
  }
}
