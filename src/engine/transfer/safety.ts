// A link may stop working at any moment. So a reply that works is kept until the file is safe without it.

import type { Download, Source } from '../../model/download';
import { isSigned } from '../../model/link';
import { clipRanges, subtractRanges, type Range, type RangeSet } from '../../lib/range';
import { neededOf } from '../stored/coverage';
import type { RangeRequest } from './range-request';

/** Links that are signed, or that a click was given, are often good for one use or a short time. */
export function mayNotLast({ url, clickedOn }: Source): boolean {
  return isSigned(url) || clickedOn !== undefined;
}

/** The request must read past its claim, through bytes that others have, to reach some that no other reply brings. */
export function mustReadOn(
  download: Download,
  request: RangeRequest,
  open: Iterable<RangeRequest>,
  overlap: number,
): boolean {
  const { health, from } = request;
  if (!request.delivering || request.purpose !== 'fetch') return false;
  const isInDoubt = health.link.isRefusing || mayNotLast(from);
  // Reading through all that is stored would undo a resume, so that takes a sign that the link may not last.
  if (request.fillsGap && !isInDoubt) return false;
  const others = othersOf(request, open);
  const unsafe = broughtOnlyBy(download, request, others, overlap);
  if (!unsafe.length) return false;
  const awaitsAnswer = others.some((other) => !other.works && clipRanges(unsafe, other.claim).length > 0);
  // Otherwise the gap is of our own making, as when a connection went to another download.
  return awaitsAnswer || isInDoubt || !health.link.isReusable;
}

/** The needed bytes past the request's claim that its reply reaches, and no other does. */
export function broughtOnlyBy(
  download: Download,
  request: RangeRequest,
  open: Iterable<RangeRequest>,
  overlap: number,
): RangeSet {
  const { claim, position, reach } = request;
  const beyond = { start: Math.max(claim.end + overlap, position), end: reach };
  if (beyond.start >= beyond.end) return [];
  // One that is further on will read past its own claim, or wait there in reserve.
  const brought = othersOf(request, open)
    .filter(({ works }) => works)
    .map((other) => ({
      start: other.claim.start,
      end: other.claim.start > claim.start ? other.reach : Math.min(other.reach, other.claim.end),
    }));
  return subtractRanges(clipRanges(neededOf(download), beyond), brought);
}

/** The request's claim, grown over the bytes just ahead of it that its reply brings and nobody else has claimed. */
export function widestClaim(
  download: Download,
  request: RangeRequest,
  open: Iterable<RangeRequest>,
  overlap: number,
): Range {
  const { claim, position, reach } = request;
  const edge = Math.max(claim.end, position);
  const limit = reach >= (download.total ?? Infinity) ? reach : reach - overlap;
  if (edge >= limit) return claim;
  const [free] = subtractRanges(
    clipRanges(neededOf(download), { start: edge, end: limit }),
    othersOf(request, open).map((other) => other.claim),
  );
  return free?.start === edge ? { start: claim.start, end: free.end } : claim;
}

function othersOf(request: RangeRequest, open: Iterable<RangeRequest>): RangeRequest[] {
  return [...open].filter((other) => other !== request && other.purpose === 'fetch' && !other.stopped);
}
