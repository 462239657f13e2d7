// A reader or a job may ask for parts of a download. Those come first, and alone while the whole is paused.

import { KiB } from '../lib/bytes';
import type { Ask, Download } from './download';
import { holdersOf, pausersOf, type Holder } from './sharing';

/** A reader asks for no more than this where it has nothing left to read. */
export const SHORT_ASK = 512 * KiB;

/** The asks that count now, the latest first. A job's does not while the job is paused, or once it has left. */
export function asksOf(download: Download): Ask[] {
  const { asks = [], groups, pausedBy = [] } = download;
  return asks.filter(
    (ask) =>
      !ask.isJob || (groups.includes(ask.by) && !pausedBy.includes(ask.by) && !isOutdated(ask, download)),
  );
}

export function askOf({ asks }: Pick<Download, 'asks'>, by: Holder): Ask | undefined {
  return asks?.find((ask) => ask.by === by);
}

export function isOutdated(ask: Ask, { total }: Download): boolean {
  return ask.total !== undefined && total !== undefined && ask.total !== total;
}

/** The rows that must each have a saved copy before the stored bytes may go. */
export function rowsInNeed(download: Pick<Download, 'listed' | 'groups' | 'asks'>): Holder[] {
  return holdersOf(download).filter((row) => !askOf(download, row)?.isSaved);
}

/** Some row wants the whole file now. A job that has asked for parts wants only those. */
export function isWantedWhole(download: Download): boolean {
  const { asks } = download;
  if (!asks) return true;
  const pausers = pausersOf(download);
  return holdersOf(download).some((row) => !pausers.includes(row) && !asks.some(({ by }) => by === row));
}
