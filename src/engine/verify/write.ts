import { sameBytes, type Bytes } from '../../model/bytes';
import { addRange, clipRanges, gapsIn, sizeOf, subtractRanges, type Range } from '../../model/range';
import type { Chunk } from '../ports';
import { trustedOf } from './coverage';
import type { SeamEvidence } from './seams';
import { ChunkLost, type Locked, type StoredDownload } from './stored-download';

/** A reply disagrees with the stored bytes in `range`. Nothing of the chunk that disagreed was stored. */
export class Mismatch extends Error {
  constructor(readonly range: Range) {
    super('mismatch');
  }
}

/**
 * Takes one chunk of a reply: bytes that are stored must match, suspect ones are replaced, and missing ones are
 * stored, in one commit. Returns how many bytes it added to the trusted ones.
 */
export function writeChunk(stored: StoredDownload, arrived: Chunk, evidence: SeamEvidence): Promise<number> {
  return stored.exclusive(async (locked) => {
    for (;;) {
      try {
        return await writeOnce(locked, arrived, evidence);
      } catch (error) {
        if (!(error instanceof ChunkLost)) throw error;
      }
    }
  });
}

async function writeOnce(locked: Locked, arrived: Chunk, evidence: SeamEvidence): Promise<number> {
  const span = { start: arrived.start, end: arrived.start + arrived.bytes.length };
  const trusted = trustedOf(locked.download);
  for (const range of clipRanges(trusted, span)) {
    if (!sameBytes(await locked.read(range), part(arrived, range))) throw new Mismatch(range);
    evidence.matched(locked.download, range.start, part(arrived, range));
  }
  const patched = await patchSuspect(locked, arrived, span);

  const { download } = locked;
  const gains = gapsIn(trusted, span);
  const joins = gains.length > 0 && trusted.length > 0 && !evidence.hasWritten;
  const seams = evidence.seamsAfter(download, trusted, gains, span.end);
  if (!gains.length && seams.seams.length === download.seams.length) return 0;
  const added = gapsIn(download.stored, span).map((gap) => ({
    ...arrived,
    start: gap.start,
    bytes: part(arrived, gap),
  }));
  await locked.commit(
    {
      stored: addRange(download.stored, span),
      suspect: subtractRanges(download.suspect, [span]),
      ...seams,
      ...(joins && { joined: true }),
    },
    { put: [...patched, ...added], rewrites: patched.length > 0 },
  );
  return sizeOf(gains);
}

/** The chunks whose suspect bytes differ from the arrived, with those bytes replaced. */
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
    const verifiedUpTo = clipRanges(ranges, { start: 0, end: locked.download.verifiedUpTo }).find(differs);
    if (verifiedUpTo) throw new Mismatch(verifiedUpTo);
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
