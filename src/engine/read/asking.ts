// Reading for someone who waits: the bytes just ahead are fetched before any others.
import { MiB, type Bytes } from '../../lib/bytes';
import { gapsIn, subtractRanges, type Range } from '../../lib/range';
import { SHORT_ASK } from '../../model/asks';
import type { EngineCommands, Performers } from '../../model/command';
import type { Download } from '../../model/download';
import { readWaiting, type Waiting } from './waiting';

export interface Asking extends Waiting {
  askRanges: Performers<EngineCommands>['askRanges'];
  /** The reader's name. Two that read at the same time must not share one. */
  by: string;
}

/** A short ask comes over one connection, and so at the link's full speed. A long one costs fewer requests. */
const AHEAD = { least: SHORT_ASK, most: 8 * MiB };

/**
 * The part of an ask that is read before the next is made. A new request would slow the one that a short ask waits for.
 * A long ask is renewed before it is met, or else requests for the rest of the file would begin, only to be stopped.
 */
const RENEW_AFTER = { short: 3 / 4, long: 1 / 8 };

/** Like `readWaiting`. A reader that leaves early withdraws its ask. */
export async function* readAsking(asking: Asking, download: Download, range: Range): AsyncGenerator<Bytes> {
  const { storage, askRanges, by } = asking;
  const { key } = download;
  let [offset, askedTo, renewAt] = [range.start, 0, 0];
  async function askAhead(): Promise<void> {
    if (offset < renewAt) return;
    const [now] = await storage.downloads([key]);
    const ahead = now && aheadOf(now, offset);
    if (!ahead || ahead.end <= askedTo || gapsIn(subtractRanges(now.stored, now.suspect), ahead).length === 0)
      return;
    askedTo = ahead.end;
    const length = askedTo - offset;
    renewAt = offset + length * RENEW_AFTER[length > SHORT_ASK ? 'long' : 'short'];
    await askRanges({ key, by, ranges: [ahead] });
  }
  try {
    await askAhead();
    for await (const bytes of readWaiting(asking, download, range)) {
      offset += bytes.length;
      await askAhead();
      yield bytes;
    }
  } finally {
    if (askedTo > 0 && asking.signal.aborted) await askRanges({ key, by, ranges: [] });
  }
}

/** It grows with the stored stretch that leads up to `offset`, since a long one means that reading goes on in order. */
function aheadOf({ stored, sources, total = Number.MAX_SAFE_INTEGER }: Download, offset: number): Range {
  // Each new request to such a host would begin at the file's start.
  if (sources.some(({ ranges }) => ranges === 'whole')) return { start: offset, end: total };
  const behind =
    offset - (stored.find(({ start, end }) => start <= offset && offset <= end)?.start ?? offset);
  const length = Math.min(Math.max(behind, AHEAD.least), AHEAD.most);
  return { start: offset, end: Math.min(offset + length, total) };
}
