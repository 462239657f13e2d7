import { hasHashes, type Changes, type Download, type Source } from '../../model/download';
import { lackOf, unvouchedOf } from '../../model/evidence';
import { isFinished } from '../../model/status';
import { gapsIn, prefixOf, sizeOf, subtractRanges, type RangeSet } from '../../lib/range';

/** The stored bytes that nothing has put in question. */
export function trustedOf({ stored, suspect }: Download): RangeSet {
  return subtractRanges(stored, suspect);
}

/** What remains to be fetched: missing bytes and suspect ones. */
export function neededOf(download: Download): RangeSet {
  return gapsIn(trustedOf(download), { start: 0, end: download.total ?? Infinity });
}

/** How long the file must at least be. Only on the user's word may suspect bytes turn out to lie past its end. */
export function heldEndOf(download: Download): number {
  return (download.verifiedUpTo ? download.stored : trustedOf(download)).at(-1)?.end ?? 0;
}

/** Has these bytes read again. Any that differ then mean a changed file. */
export function readAgain(ranges: RangeSet): Pick<Download, 'suspect' | 'verifiedUpTo'> {
  return { suspect: ranges, verifiedUpTo: Infinity };
}

/** Begins the second reading that a file with every byte in hand still needs, if it needs one. */
export function secondReadingOf(download: Download): Changes | undefined {
  const { secondReading, sources, stored } = download;
  const lack = lackOf(download);
  if (!lack || lack === 'from-file' || hasHashes(download)) return undefined;
  if (secondReading === 'of-all' || secondReading === 'skipped') return undefined;
  const unvouched = unvouchedOf(download);
  // Where a validator vouches for the rest, these can be brought under it too.
  const isPart =
    !secondReading &&
    ['no-validator', 'several-tags'].includes(lack) &&
    sources.some(({ vouches }) => vouches);
  return { ...readAgain(isPart ? unvouched : stored), secondReading: isPart ? 'of-part' : 'of-all' };
}

/** Parts of the file could not be shown to be one version, so it is best taken in one reply. */
export function needsOneReply(download: Download, source: Source): boolean {
  const { version, sources, doubts, secondReading } = download;
  if (!version || hasHashes(download) || doubts.includes('from-file')) return false;
  return secondReading === 'of-all' || !(source.vouches ?? sources.some(({ vouches }) => vouches));
}

/** Has every stored byte read again from the start. Those that are proven to follow it may not be replaced. */
export function auditOf(download: Download): Pick<Download, 'suspect' | 'verifiedUpTo'> {
  const proven = Math.min(prefixOf(trustedOf(download)), ...download.seams);
  return { suspect: download.stored, verifiedUpTo: Math.max(1, download.verifiedUpTo, proven) };
}

/** Forgets what the server said of the file and what was proven of it, and queues it. */
export function unlearned({ sources, stored, status, formerSize = 0 }: Download): Changes {
  return {
    event: { type: 'start-over' },
    // Until a version is finished, the one before it is still what the user has.
    formerSize: Math.max(sizeOf(stored), isFinished(status.state) ? 0 : formerSize),
    sources: sources.map(({ url, headers, suppliedBy, clickedOn, replaced, replacement }) => ({
      url,
      headers,
      suppliedBy,
      clickedOn,
      replaced,
      replacement,
    })),
    version: undefined,
    total: undefined,
    totalFrom: undefined,
    totalConfirmed: false,
    verifiedUpTo: 0,
    seams: [],
    joined: false,
    doubts: [],
    underTag: [],
    underDate: [],
    secondReading: undefined,
    // What the host published was for the old version, and is looked up again.
    publishedChecksum: undefined,
    checksumSought: false,
    triedAlone: [],
    hashing: undefined,
    sha256: undefined,
    proof: undefined,
  };
}
