// A reader or a job may ask for parts of a download. Those come first, and alone while the whole is paused.

import type { RangeSet } from '../lib/range';
import type { Ask, Download } from './download';
import { holdersOf, pausersOf } from './sharing';

/** The asks that count now, the latest first. A job's does not while the job is paused, or once it has left. */
export function asksOf(download: Download): Ask[] {
  const { asks = [], groups, pausedBy = [] } = download;
  return asks.filter(({ by, isJob }) => !isJob || (groups.includes(by) && !pausedBy.includes(by)));
}

export function askedBy({ asks }: Download, by: string): RangeSet | undefined {
  return asks?.find((ask) => ask.by === by)?.ranges;
}

/** Some row wants the whole file now. A job that has asked for parts wants only those. */
export function isWantedWhole(download: Download): boolean {
  const { asks } = download;
  if (!asks) return true;
  const pausers = pausersOf(download);
  return holdersOf(download).some((row) => !pausers.includes(row) && !asks.some(({ by }) => by === row));
}
