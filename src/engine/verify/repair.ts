import type { Changes, Download } from '../../model/download';
import type { Problem } from '../../model/problem';
import { clipRanges, prefixOf, type Range } from '../../lib/range';
import type { Context } from '../context';
import { startHasher } from '../stored/hashing';
import { reinstated, suspecting, usableSources } from '../stored/sources';
import type { StoredDownload } from '../stored/stored-download';

export interface BadPiece extends Range {
  problem: Problem;
}

/** The pieces whose stored bytes do not have their published hash. */
export async function findBadPieces(
  context: Context,
  stored: StoredDownload,
  signal: AbortSignal,
): Promise<BadPiece[]> {
  const { key, total = 0, given } = stored.download;
  const pieces = given.hasPieces ? await context.store.pieces(key) : undefined;
  if (!pieces) return [];
  const { algorithm, length, hashes } = pieces;
  const bad: BadPiece[] = [];
  for (let index = 0; index < Math.max(hashes.length, total / length); index++) {
    const start = Math.min(total, index * length);
    const end = Math.min(total, start + length);
    const hasher = await startHasher(context.createHasher, algorithm, end - start);
    for (let at = start; at < end; at += context.tuning.chunk) {
      signal.throwIfAborted();
      hasher.update(await stored.read({ start: at, end: Math.min(end, at + context.tuning.chunk) }));
    }
    const [expected, actual] = [hashes[index] ?? '', hasher.digest()];
    if (actual !== expected)
      bad.push({ start, end, problem: { kind: 'checksum-mismatch', algorithm, expected, actual } });
  }
  return bad;
}

/**
 * What to fetch again after a mismatch: the bad pieces where they are known, else all that other sources gave,
 * from one source that has not been tried alone. Undefined when every source has been.
 */
export async function planRepair(
  stored: StoredDownload,
  bad: readonly BadPiece[],
  problem: Problem,
): Promise<Changes | undefined> {
  const { download } = stored;
  const { triedAlone = [] } = download;
  const chunks = await stored.chunks();
  const inQuestion = bad.length ? chunks.filter((chunk) => clipRanges(bad, chunk).length) : chunks;
  const share = (index: number): number =>
    inQuestion.reduce((sum, { source, start, end }) => sum + (source === index ? end - start : 0), 0);
  const sources = reinstated(download);
  const untried = usableSources({ ...download, sources }).filter((index) => !triedAlone.includes(index));
  // The source that gave least of the bad bytes is the least likely to be their cause.
  const [next] = untried.toSorted((a, b) => share(a) - share(b));
  if (next === undefined) return undefined;
  // Once chunks have been patched, they no longer say for certain who gave them.
  const fromOthers = triedAlone.length ? [] : chunks.filter(({ source }) => source !== next);
  const ranges = bad.length ? bad : fromOthers.length ? fromOthers : download.stored;
  // The length may be a stale mirror's, too.
  const mayHaveOtherLength = !bad.length && (triedAlone.length > 0 || share(next) === 0);
  stored.log(
    `The checksum does not match; fetching ${bad.length ? `${bad.length} pieces` : 'the file'} again`,
  );
  return {
    ...suspecting(download, mayHaveOtherLength ? download.stored : ranges),
    ...(mayHaveOtherLength && { total: undefined, totalConfirmed: false }),
    triedAlone: [...triedAlone, next],
    sources: sources.map((source, index) =>
      index === next ? source : { ...source, dropped: download.sources[index]?.dropped ?? problem },
    ),
  };
}

/** The link leads to no file any more, so trying again cannot finish a repair. */
const DEAD: Problem['kind'][] = ['not-found', 'gone', 'forbidden', 'link-expired', 'refused'];

/**
 * Ends the turn of a source that cannot deliver, so that the checksum fails again: the next mirror is then tried,
 * or the file can be saved as it is.
 */
export function passTurn(download: Download): Changes | undefined {
  const { sources, triedAlone, stored, suspect, total } = download;
  const length = total ?? prefixOf(stored);
  const hasOtherWay =
    sources.length > 1 || sources.some(({ dropped }) => dropped && DEAD.includes(dropped.kind));
  const isRepairing = triedAlone?.length && suspect.length > 0;
  return hasOtherWay && isRepairing && prefixOf(stored) >= length
    ? { suspect: [], total: length, totalConfirmed: true }
    : undefined;
}

/** Why a repair had nothing to work with, where every source that it tried has refused. */
export function obstacleOf({ sources, triedAlone = [] }: Download): Problem | undefined {
  const causes = triedAlone.map((index) => sources[index]?.dropped);
  const isRefusal = (cause?: Problem): boolean =>
    cause !== undefined && !['checksum-mismatch', 'changed'].includes(cause.kind);
  return causes.every(isRefusal) ? causes[0] : undefined;
}
