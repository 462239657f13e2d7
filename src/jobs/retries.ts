import { BACKOFFS, backoffMs } from '../engine/reply';
import type { Problem } from '../model/problem';

/** How every kind of job tries again. Its downloads also retry by themselves, under the engine's policies. */
export const JOB_RETRIES = {
  backoff: BACKOFFS.failure,
  /** Tries of one address, where the failure is the server's answer. */
  triesByAnswer: {
    unreadable: 2,
    'rate-limited': 3,
    'server-error': 4,
    'robots-forbid': 4,
  } as Partial<Record<Problem['kind'], number>>,
  /** Any other failure may be that of a bad line, which deserves more. */
  triesOnABadLine: 7,
  /** How often one file is given a fresh link, or fetched again after failing its check. */
  mends: 3,
  /** The longest wait of one address while its server answers others. */
  longestRestMs: 10_000,
  /** The wait before a link whose list of files could not be read is tried again. */
  listAgainMs: 5000,
  /** The patience with a server that the job only borrows files from. */
  outside: { outages: 3, refusals: 6, waitMs: 60_000 },
};

/** How long to wait after so many failures in a row. `random` is in `[0, 1)`. */
export function retryWaitMs(failures: number, random: number): number {
  return backoffMs(JOB_RETRIES.backoff, failures, random);
}
