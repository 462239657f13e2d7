// Complete needs evidence. Without a checksum, bytes of several replies are one file only if one validator vouches
// for them all, or a second reading agrees.

import { hasHashes, type Doubt, type Download } from './download';
import { isPlaceholderDate, isPlaceholderTag } from './net/placeholders';
import { prefixOf, sizeOf, subtractRanges, type RangeSet } from '../lib/range';
import { isFinished } from './status';

/** What a reply offers as a validator. */
export interface Validators {
  tag?: string;
  /** Only one that is at least a minute old: a file can change twice within the second that a date names. */
  oldDate?: number;
  /** The address that they speak of. */
  resource?: string;
}

export const LEAST_AGE_MS = 60_000;

export type Lack = Exclude<Doubt, 'surplus'> | 'no-validator';

/** Servers weaken a tag, or add a suffix to it, on replies that they might compress. */
export function bareTag(etag: string | undefined): string | undefined {
  return etag?.replace(/^W\/|"/g, '').replace(/[-:;](gzip|br|zstd|deflate|df)$/, '');
}

export function withDoubt({ doubts }: Pick<Download, 'doubts'>, doubt: Doubt): readonly Doubt[] {
  return doubts.includes(doubt) ? doubts : [...doubts, doubt];
}

export function withoutDoubts({ doubts }: Download, ...cleared: Doubt[]): readonly Doubt[] {
  return doubts.filter((doubt) => !cleared.includes(doubt));
}

/** Which of the version's validators still count. */
function counting({ doubts, version }: Download): { tag: boolean; date: boolean } {
  const steady = !doubts.includes('unsteady-tag') && !doubts.includes('moving-date');
  const { etag, lastModified } = version ?? {};
  return {
    tag: steady && !(etag && isPlaceholderTag(etag, lastModified)),
    date: steady && !doubts.includes('several-tags') && !isPlaceholderDate(lastModified),
  };
}

/** Which of a reply's validators vouch that its bytes are of the download's version. */
export function vouching(
  download: Download,
  { tag, oldDate, resource }: Validators,
): { tag: boolean; date: boolean } {
  // The link has led elsewhere since this reply began.
  if (resource && !download.sources.some((source) => source.resource === resource))
    return { tag: false, date: false };
  const { etag, lastModified = '' } = download.version ?? {};
  const counts = counting(download);
  return {
    tag: counts.tag && tag !== undefined && tag === bareTag(etag),
    date: counts.date && oldDate === Date.parse(lastModified),
  };
}

/** The stored bytes that the better of the two validators does not cover. */
export function unvouchedOf(download: Download): RangeSet {
  const { stored, underTag, underDate } = download;
  const { tag, date } = counting(download);
  const withoutTag = subtractRanges(stored, tag ? underTag : []);
  const withoutDate = subtractRanges(stored, date ? underDate : []);
  return sizeOf(withoutDate) < sizeOf(withoutTag) ? withoutDate : withoutTag;
}

/** What keeps the stored bytes from being `consistent`, short of a second reading. */
export function lackOf(download: Download): Lack | undefined {
  const among = (...lacks: Exclude<Doubt, 'surplus'>[]): Lack | undefined =>
    lacks.find((lack) => download.doubts.includes(lack));
  const ofJoined = (): Lack | undefined =>
    unvouchedOf(download).length
      ? (among('moving-date', 'unsteady-tag', 'several-tags') ?? 'no-validator')
      : among('blank-overlap');
  return among('from-file', 'contradicted', 'no-length') ?? (download.joined ? ofJoined() : undefined);
}

/** Every byte is stored, and what remains are checks that the user may choose to skip. */
export function awaitsOnlyChecks(download: Download): boolean {
  const { status, stored, total = Infinity, suspect, secondReading } = download;
  return (
    prefixOf(stored) >= total &&
    (!suspect.length || secondReading !== undefined) &&
    !hasHashes(download) &&
    !isFinished(status.state) &&
    !['changed', 'newer-version', 'save-failed', 'no-end'].includes(status.problem?.kind ?? '')
  );
}
