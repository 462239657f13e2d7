import type { Download, Source } from '../../model/download';
import { hostOf, isSigned } from '../../model/link';
import type { Problem } from '../../model/problem';
import { sizeOf } from '../../model/range';
import type { SourceHealth } from './source-health';
import { neededOf } from '../verify/coverage';

const STORE_RETRY_MS = 2000;
const ROOM_RETRY_MS = 10_000;

/** What a download that cannot go on shows, and when it is tried again. */
type Rest = Pick<Download, 'state' | 'problem' | 'retryAt'>;

/** No source may be asked before `retryAt`, and this one is the first that may. */
export function restForSource({ url, ranges }: Source, health: SourceHealth, retryAt: number): Rest {
  const host = hostOf(url);
  const { problem = { kind: 'rate-limited', host }, failures } = health;
  if (problem.kind !== 'unreadable') return { state: 'waiting', problem, retryAt };
  // Most likely these need the user. But an error page without CORS looks the same, so the retries go on.
  if (!ranges) return { state: 'blocked', problem, retryAt };
  if (isSigned(url) && failures > 4)
    return { state: 'blocked', problem: { kind: 'link-expired', host }, retryAt };
  return { state: 'waiting', problem: { ...problem, workedBefore: true }, retryAt };
}

/** Something that is no fault of a source ended a turn that had lasted `ranMs`. */
export function restAfterFailure(download: Download, problem: Problem, now: number, ranMs: number): Rest {
  if (problem.kind === 'storage-failed') return { state: 'waiting', problem, retryAt: now + STORE_RETRY_MS };
  if (problem.kind !== 'storage-full') return { state: 'blocked', problem };
  const needed = download.total === undefined ? undefined : sizeOf(neededOf(download));
  // Without ranges, each look for room reads every stored byte from the server again.
  const costMs = download.sources.some(({ ranges }) => ranges === 'whole') ? ranMs : 0;
  return {
    state: 'blocked',
    problem: { ...problem, needed },
    retryAt: now + Math.max(ROOM_RETRY_MS, 10 * costMs),
  };
}
