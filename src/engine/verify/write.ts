import { sameBytes, type Bytes } from '../../model/bytes';
import { addRange, clipRanges, gapsIn, sizeOf, subtractRanges, type Range } from '../../model/range';
import { trustedOf } from './coverage';
import type { Chunk } from '../ports';
import type { SeamEvidence } from './seams';
import { ChunkLost, UNHASHED, type Commit, type StoredDownload } from './stored-download';

/** A reply disagrees with the stored bytes in `range`. Nothing of the piece that disagreed was stored. */
export class Mismatch extends Error {
  constructor(readonly range: Range) {
    super('mismatch');
  }
}

/**
 * Takes one piece of a reply: bytes that are stored must match, suspect ones are replaced, and missing ones are
 * stored, in one commit. Returns how many bytes it added to the trusted ones.
 */
export function writeChunk(stored: StoredDownload, piece: Chunk, evidence: SeamEvidence): Promise<number> {
  return stored.exclusive(async (commit) => {
    for (;;) {
      try {
        return await writeOnce(stored, piece, evidence, commit);
      } catch (error) {
        if (!(error instanceof ChunkLost)) throw error;
      }
    }
  });
}

async function writeOnce(
  stored: StoredDownload,
  piece: Chunk,
  evidence: SeamEvidence,
  commit: Commit,
): Promise<number> {
  const span = { start: piece.start, end: piece.start + piece.bytes.length };
  const trusted = trustedOf(stored.download);
  for (const range of clipRanges(trusted, span)) {
    if (!sameBytes(await stored.read(range, commit), part(piece, range))) throw new Mismatch(range);
    evidence.matched(stored.download, range.start, part(piece, range));
  }
  const patched = await patchSuspect(stored, piece, span, commit);

  const { download } = stored;
  const gains = gapsIn(trusted, span);
  const joins = gains.length > 0 && trusted.length > 0 && !evidence.hasWritten;
  const seams = evidence.seamsAfter(download, trusted, gains, span.end);
  if (!gains.length && seams.seams.length === download.seams.length) return 0;
  const added = gapsIn(download.stored, span).map((gap) => ({
    ...piece,
    start: gap.start,
    bytes: part(piece, gap),
  }));
  await commit(
    {
      stored: addRange(download.stored, span),
      suspect: subtractRanges(download.suspect, [span]),
      ...seams,
      ...(joins && { joined: true }),
      ...(patched.length && UNHASHED),
    },
    { put: [...patched, ...added] },
  );
  return sizeOf(gains);
}

/** The chunks whose suspect bytes differ from the piece, with those bytes replaced. */
async function patchSuspect(
  stored: StoredDownload,
  piece: Chunk,
  span: Range,
  commit: Commit,
): Promise<Chunk[]> {
  const suspect = clipRanges(stored.download.suspect, span);
  const patched: Chunk[] = [];
  for (const chunk of suspect.length ? await stored.chunks(span) : []) {
    const ranges = clipRanges(suspect, chunk);
    if (!ranges.length) continue;
    const old = {
      start: chunk.start,
      source: piece.source,
      bytes: await stored.readChunk(chunk.start, commit),
    };
    const differs = (range: Range): boolean => !sameBytes(part(old, range), part(piece, range));
    const firm = clipRanges(ranges, { start: 0, end: stored.download.firm }).find(differs);
    if (firm) throw new Mismatch(firm);
    if (!ranges.some(differs)) continue;
    const bytes = old.bytes.slice();
    for (const range of ranges) bytes.set(part(piece, range), range.start - chunk.start);
    patched.push({ ...old, bytes });
  }
  return patched;
}

function part({ start, bytes }: Chunk, range: Range): Bytes {
  return bytes.subarray(range.start - start, range.end - start);
}
