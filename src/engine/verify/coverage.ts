import type { Download } from '../../model/download';
import { gapsIn, prefixOf, subtractRanges, type RangeSet } from '../../model/range';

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

/** Has every stored byte read again from the start. Those that are proven to follow it may not be replaced. */
export function auditOf(download: Download): Pick<Download, 'suspect' | 'verifiedUpTo'> {
  const proven = Math.min(prefixOf(trustedOf(download)), ...download.seams);
  return { suspect: download.stored, verifiedUpTo: Math.max(1, download.verifiedUpTo, proven) };
}
