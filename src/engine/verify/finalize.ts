import {
  breaksOff,
  isNeverBlank,
  isUnendedZip,
  isZipName,
  LONGEST_ENDING,
} from '../../formats/files/signature';
import { checksumOf, hasHashes, type Changes, type Download, type Proof } from '../../model/download';
import { lackOf } from '../../model/evidence';
import type { Problem } from '../../model/problem';
import { KiB, MiB } from '../../lib/bytes';
import { clipRanges } from '../../lib/range';
import type { Context } from '../context';
import type { Digests } from '../stored/hashing';
import { findBadPieces, obstacleOf, planRepair } from './repair';
import type { StoredDownload } from '../stored/stored-download';

/** How far a file without a published checksum is proven. */
export function proofOf(download: Download): Proof {
  const { secondReading } = download;
  return secondReading === 'of-all' || (secondReading !== 'skipped' && !lackOf(download))
    ? 'consistent'
    : 'unproven';
}

export function matchesChecksum(download: Download, digests: Digests | undefined): boolean {
  const checksum = checksumOf(download);
  return checksum !== undefined && digests?.[checksum.algorithm] === checksum.hex;
}

/** How a download with every byte in hand ends; undefined where a repair has begun instead. */
export async function finalize(
  context: Context,
  stored: StoredDownload,
  digests: Digests | undefined,
  signal: AbortSignal,
): Promise<Changes | undefined> {
  await trimToLength(stored);
  const { sources } = stored.download;
  const checksum = checksumOf(stored.download);
  const hashed = digests && { sha256: digests.sha256, hashing: undefined };
  const complete = (proof: Proof): Changes => ({
    event: { type: 'complete' },
    proof,
    finishedAt: context.clock.date(),
    suspect: [],
    verifiedUpTo: 0,
    seams: [],
    ...hashed,
  });
  if (matchesChecksum(stored.download, digests)) return complete('verified');
  if (!hasHashes(stored.download)) {
    const problem = await faultOfFormat(stored, signal);
    return problem ? { event: { type: 'block', problem } } : complete(proofOf(stored.download));
  }

  const bad = await findBadPieces(context, stored, signal);
  const problem: Problem | undefined = checksum
    ? {
        kind: 'checksum-mismatch',
        algorithm: checksum.algorithm,
        expected: checksum.hex,
        actual: digests?.[checksum.algorithm] ?? '',
      }
    : bad[0]?.problem;
  if (!problem) return complete('verified');
  // A wrong checksum would cost the whole file again from each mirror, so that waits for the user's word.
  const givers = new Set((await stored.chunks()).map(({ source }) => source));
  const disputed = sources.some(({ dropped }) => dropped?.kind === 'changed');
  const blamesMirror =
    sources.length > 1 &&
    (bad.length > 0 || givers.size > 1 || disputed || Boolean(stored.download.triedAlone?.length));
  const repair = blamesMirror ? await planRepair(stored, bad, problem) : undefined;
  const obstacle = obstacleOf(stored.download);
  if (!repair)
    return {
      event: { type: 'block', problem: { ...problem, ...(obstacle && { obstacle }) } },
      sha256: digests?.sha256,
    };
  await stored.update({ ...repair, event: { type: 'run' } });
  return undefined;
}

/** A server that is wrong in the same way each time passes a second reading, so only the format can show it. */
async function faultOfFormat(stored: StoredDownload, signal: AbortSignal): Promise<Problem | undefined> {
  const { name, total, given, isPart, secondReading } = stored.download;
  if (!total || given.lenient || isPart || secondReading === 'skipped') return undefined;
  if (isNeverBlank(name) && (await isBlank(stored, total, signal))) return { kind: 'no-end', blank: true };
  return (await lacksEnd(stored, total)) ? { kind: 'no-end' } : undefined;
}

/** Nearly every file ends this within its first bytes. */
async function isBlank(stored: StoredDownload, total: number, signal: AbortSignal): Promise<boolean> {
  for (let start = 0; start < total;) {
    signal.throwIfAborted();
    const end = Math.min(total, start + (start ? MiB : KiB));
    if ((await stored.read({ start, end })).some(Boolean)) return false;
    start = end;
  }
  return true;
}

async function lacksEnd(stored: StoredDownload, total: number): Promise<boolean> {
  const { name, version } = stored.download;
  if (!isZipName(name) && !version?.unsized) return false;
  const opening = await stored.read({ start: 0, end: Math.min(total, 8) });
  const tail = await stored.read({ start: Math.max(0, total - LONGEST_ENDING), end: total });
  return isZipName(name) ? isUnendedZip(opening, tail, total) : breaksOff(name, opening, tail);
}

/** After a full comparison with a shorter version, chunks reach past its end. */
function trimToLength(stored: StoredDownload): Promise<void> {
  return stored.exclusive(async ({ commit, read }) => {
    const { total = 0, stored: held, suspect } = stored.download;
    if ((held.at(-1)?.end ?? 0) <= total) return;
    const beyond = await stored.chunks({ start: total, end: Infinity });
    const across = beyond.find(({ start }) => start < total);
    const put = across && [{ ...across, bytes: await read({ start: across.start, end: total }) }];
    const file = { start: 0, end: total };
    const drop = beyond.filter((chunk) => chunk !== across).map(({ start }) => start);
    await commit({ stored: clipRanges(held, file), suspect: clipRanges(suspect, file) }, { put, drop });
  });
}
