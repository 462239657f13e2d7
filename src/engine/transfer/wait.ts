import type { Download, Source } from '../../model/download';
import { hostOf, isSigned } from '../../model/link';
import { NOT_THE_FILE, type Problem } from '../../model/problem';
import { sizeOf } from '../../lib/range';
import type { StatusEvent } from '../../model/status';
import { neededOf } from '../stored/coverage';
import type { SourceHealth } from './source-health';

const STORE_RETRY_MS = 2000;
const ROOM_RETRY_MS = 10_000;
/** About twelve seconds of them. After that the user is asked, and the retries go on. */
const PATIENT_FAILURES = 6;

/** What a download that cannot go on shows, and how long until it is tried again. */
export interface Wait {
  type: 'wait' | 'block';
  problem: Problem;
  ms?: number;
}

export function eventOf({ type, problem, ms }: Wait, date: number): StatusEvent {
  return { type, problem, retry: ms === undefined ? undefined : { retryAt: date + ms, waitMs: ms } };
}

/** No source may be asked for `ms`, and this one is the first that may. */
export function waitForSource({ url, ranges }: Source, health: SourceHealth, ms: number): Wait {
  const host = hostOf(url);
  const { problem = { kind: 'rate-limited', host }, failures } = health;
  if (problem.kind === 'forbidden') return { type: 'block', problem, ms };
  if (failures > PATIENT_FAILURES && problem.kind === 'crowded')
    return { type: 'block', problem: { kind: 'forbidden', host }, ms };
  if (failures > PATIENT_FAILURES && NOT_THE_FILE.includes(problem.kind) && !ranges)
    return { type: 'block', problem, ms };
  if (problem.kind !== 'unreadable') return { type: 'wait', problem, ms };
  // Most likely these need the user. But an error page without CORS looks the same, so the retries go on.
  if (!ranges) return { type: 'block', problem, ms };
  if (isSigned(url) && failures > 4) return { type: 'block', problem: { kind: 'link-expired', host }, ms };
  return { type: 'wait', problem: { ...problem, workedBefore: true }, ms };
}

/** Something that is no fault of a source ended a turn that had lasted `ranMs`. */
export function waitAfterFailure(download: Download, problem: Problem, ranMs: number): Wait {
  if (problem.kind === 'storage-failed') return { type: 'wait', problem, ms: STORE_RETRY_MS };
  if (problem.kind !== 'storage-full') return { type: 'block', problem };
  const needed = download.total === undefined ? undefined : sizeOf(neededOf(download));
  // Without ranges, each try to find room reads every stored byte from the server again.
  const costMs = download.sources.some(({ ranges }) => ranges === 'whole') ? ranMs : 0;
  return { type: 'block', problem: { ...problem, needed }, ms: Math.max(ROOM_RETRY_MS, 10 * costMs) };
}
