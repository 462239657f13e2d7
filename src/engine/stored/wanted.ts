import { KiB } from '../../lib/bytes';
import { addRange, clipRanges, sizeOf, subtractRanges, type Range, type RangeSet } from '../../lib/range';
import { asksOf, isWantedWhole, SHORT_ASK } from '../../model/asks';
import type { Ask, Download } from '../../model/download';
import { trustedOf } from './coverage';

/** What is fetched first, to learn a file's length and whether its ranges work. */
export const OPENING = 64 * KiB;

/** What each ask still lacks, the latest ask first. Those that lack nothing are left out. */
export function lackingOf(download: Download, asks: Ask[] = asksOf(download)): RangeSet[] {
  if (!asks.length) return [];
  const { total } = download;
  const trusted = trustedOf(download);
  // Every ask needs the length, which takes two requests where Content-Range is hidden.
  const opening: Range = { start: 0, end: total === undefined ? 2 * OPENING : 0 };
  const file: Range = { start: 0, end: total ?? Infinity };
  return asks
    .map(({ ranges }) => subtractRanges(clipRanges(addRange(ranges, opening), file), trusted))
    .filter((ranges) => ranges.length > 0);
}

/** It has all that was asked of it, and no row wants the rest. */
export function hasAllWanted(download: Download): boolean {
  return !isWantedWhole(download) && !lackingOf(download).length;
}

/** It runs beyond the queue's limit and hours: the user said so, or is waiting to read it. */
export function isForced(download: Download): boolean {
  return Boolean(download.given.forced) || isAwaited(download);
}

/** The latest ask is a short one of a reader, who can do nothing until it is met. */
export function isUrgent(download: Download): boolean {
  const [latest] = asksOf(download);
  return (
    !!latest &&
    !latest.isJob &&
    sizeOf(latest.ranges) <= SHORT_ASK &&
    lackingOf(download, [latest]).length > 0
  );
}

/** A reader has asked for bytes that it still lacks. */
export function isAwaited(download: Download): boolean {
  const readers = download.asks?.filter(({ isJob }) => !isJob) ?? [];
  return lackingOf(download, readers).length > 0;
}
