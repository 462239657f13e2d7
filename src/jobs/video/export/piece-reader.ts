import { bytesOf, type ReadFile } from '../../../formats/media/segment-bytes';
import { completedBy } from '../../../formats/media/segment-span';
import type { Bytes } from '../../../lib/bytes';
import { followsOn, type Resource, type Segment } from '../../../model/jobs/playlist';
import type { Piece } from '../layout';
import { ReadAhead, withLongReads } from './read-ahead';

export interface StoredSegment {
  index: number;
  bytes: Bytes;
  /** The same object for as long as it is the same resource. */
  init?: Bytes;
}

/** What a video's files are made from. */
export interface Source {
  tracks: { segments: Segment[]; language?: string }[];
  read: ReadFile;
}

export function indexesIn({ stretch }: Piece): number[] {
  return stretch.segments.flatMap(({ start, end }) =>
    Array.from({ length: end - start }, (_, n) => start + n),
  );
}

/** A piece's segments, or some of them, decrypted. */
export async function* segmentsOf(
  source: Source,
  piece: Piece,
  indexes = indexesIn(piece),
): AsyncGenerator<StoredSegment> {
  const segmentAt = (index: number): Segment => source.tracks[piece.track]?.segments[index] as Segment;
  const read = withLongReads(source.read);
  const contents = new ReadAhead(indexes, (index) => wholeBytesOf(segmentAt(index), read));
  let init: { id: string; bytes: Bytes } | undefined;
  for (const [place, index] of indexes.entries()) {
    const resource = segmentAt(index).init;
    const id = JSON.stringify(resource);
    if (id !== init?.id) init = resource && { id, bytes: await wholeBytesOf(resource, source.read) };
    yield { index, bytes: await contents.at(place), init: init?.bytes };
  }
}

/** As `segmentsOf`, but each has its frames whole, also where they end in the next one. */
export async function* framedSegmentsOf(
  source: Source,
  piece: Piece,
  indexes?: number[],
): AsyncGenerator<StoredSegment> {
  let held: StoredSegment | undefined;
  for await (const next of segmentsOf(source, piece, indexes)) {
    const goesOn =
      held?.index === next.index - 1 &&
      followsOn(source.tracks[piece.track]?.segments[next.index] as Segment);
    if (held) yield goesOn ? { ...held, bytes: completedBy(held.bytes, next.bytes) } : held;
    held = next;
  }
  if (held) yield held;
}

async function wholeBytesOf(resource: Resource, read: ReadFile): Promise<Bytes> {
  const bytes = await bytesOf(resource, read);
  if (!bytes) throw new Error('a segment is cut short, or does not fit its key');
  return bytes;
}
