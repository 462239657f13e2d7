import { sameBytes, type Bytes } from '../../lib/bytes';
import { vouching, type Validators } from '../../model/evidence';
import { ProblemError, problemOf } from '../../model/problem';
import {
  addRange,
  clipRanges,
  gapsIn,
  sizeOf,
  subtractRanges,
  type Range,
  type RangeSet,
} from '../../lib/range';
import type { Chunk } from '../../storage/bytes';
import { trustedOf } from '../stored/coverage';
import type { SeamEvidence } from './seams';
import { ChunkLost, type Locked, type StoredDownload } from '../stored/stored-download';

/** A reply disagrees with the stored bytes in `range`. Nothing of the chunk that disagreed was stored. */
export class Mismatch extends Error {
  constructor(readonly range: Range) {
    super('mismatch');
  }
}

/** A chunk of a reply, with the validators that it came under. */
export interface Arrived extends Chunk {
  validators: Validators;
}

/** Storage is full. The chunk can be written later, to look for room without fetching anything. */
export class NoRoom extends ProblemError {
  constructor(readonly arrived: Arrived) {
    super({ kind: 'storage-full' });
  }
}

/**
 * Takes one chunk of a reply: bytes that are stored must match, suspect ones are replaced, and missing ones are
 * stored, in one commit. Returns how many bytes it added to the trusted ones.
 */
export function writeChunk(
  stored: StoredDownload,
  arrived: Arrived,
  evidence: SeamEvidence,
): Promise<number> {
  return stored.exclusive(async (locked) => {
    for (;;) {
      try {
        return await writeOnce(locked, arrived, evidence);
      } catch (error) {
        if (problemOf(error).kind === 'storage-full') throw new NoRoom(arrived);
        if (!(error instanceof ChunkLost)) throw error;
      }
    }
  });
}

async function writeOnce(
  locked: Locked,
  { validators, ...arrived }: Arrived,
  evidence: SeamEvidence,
): Promise<number> {
  const span = { start: arrived.start, end: arrived.start + arrived.bytes.length };
  const trusted = trustedOf(locked.download);
  for (const range of clipRanges(trusted, span)) {
    if (!sameBytes(await locked.read(range), part(arrived, range))) throw new Mismatch(range);
    evidence.matched(locked.download, range.start, part(arrived, range));
  }
  const patched = await patchSuspect(locked, arrived, span);

  const { download } = locked;
  const gains = gapsIn(trusted, span);
  const isFirstOfReply = !evidence.hasWritten;
  const seams = evidence.seamsAfter(download, trusted, gains, span.end);
  if (!gains.length && seams.seams.length === download.seams.length) return 0;
  const added = gapsIn(download.stored, span).map((gap) => ({
    ...arrived,
    start: gap.start,
    bytes: part(arrived, gap),
    blob:
      sizeOf([gap]) === arrived.bytes.length
        ? arrived.blob
        : arrived.blob?.slice(gap.start - span.start, gap.end - span.start),
  }));
  const { secondReading } = download;
  const onlyAgrees = secondReading !== undefined && !added.length && !patched.length;
  // What a second reading adds, as for a chunk that was lost, stands among the first one's bytes.
  const joins =
    gains.length > 0 &&
    !onlyAgrees &&
    (secondReading !== undefined || (trusted.length > 0 && isFirstOfReply));
  const vouches = vouching(download, validators);
  const under = (set: RangeSet, vouched: boolean): RangeSet =>
    vouched ? addRange(set, span) : subtractRanges(set, gains);
  await locked.commit(
    {
      stored: addRange(download.stored, span),
      suspect: subtractRanges(download.suspect, [span]),
      underTag: under(download.underTag, vouches.tag),
      underDate: under(download.underDate, vouches.date),
      // New bytes have been read only once.
      secondReading: onlyAgrees ? secondReading : undefined,
      ...seams,
      ...(joins && { joined: true }),
    },
    { put: [...patched, ...added], rewrites: patched.length > 0 },
  );
  return sizeOf(gains);
}

/** The chunks whose suspect bytes differ from those that arrived, with those bytes replaced. */
async function patchSuspect(locked: Locked, arrived: Chunk, span: Range): Promise<Chunk[]> {
  const suspect = clipRanges(locked.download.suspect, span);
  const patched: Chunk[] = [];
  for (const chunk of suspect.length ? await locked.chunks(span) : []) {
    const ranges = clipRanges(suspect, chunk);
    if (!ranges.length) continue;
    const old = {
      start: chunk.start,
      source: arrived.source,
      bytes: await locked.readChunk(chunk.start),
    };
    const differs = (range: Range): boolean => !sameBytes(part(old, range), part(arrived, range));
    const fixed = clipRanges(ranges, { start: 0, end: locked.download.verifiedUpTo }).find(differs);
    if (fixed) throw new Mismatch(fixed);
    if (!ranges.some(differs)) continue;
    const bytes = old.bytes.slice();
    for (const range of ranges) bytes.set(part(arrived, range), range.start - chunk.start);
    patched.push({ ...old, bytes });
  }
  return patched;
}

function part({ start, bytes }: Chunk, range: Range): Bytes {
  return bytes.subarray(range.start - start, range.end - start);
}
