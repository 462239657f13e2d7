import { backoffMs, BACKOFFS } from '../../../engine/reply';
import { sleep } from '../../../lib/waiting';
import type { FileSpec } from '../../../model/download';
import type { Listing } from '../../../model/jobs/listing';
import { ProblemError } from '../../../model/problem';
import { Failed, type Run } from './run';

/** Each try lists the whole tree again, and the files that were listed wait for it. */
const TRIES_FOR_A_PART = 3;

/** What a link names. A failure that may pass is waited out, as a download's is. */
export async function lookUp(run: Run, link: FileSpec, asPage = false): Promise<Listing> {
  const { service, clock, signal, patienceMs } = run;
  const until = clock.now() + patienceMs;
  for (let failures = 1; ; failures++) {
    try {
      const found = await run.patiently(link.url, service.commands.expand({ link, asPage }));
      const mayGrow = 'files' in found && found.leftOut?.some(({ mayPass }) => mayPass);
      const waitMs = backoffMs(BACKOFFS.failure, failures, clock.random());
      if (!mayGrow || failures >= TRIES_FOR_A_PART || clock.now() + waitMs > until) return found;
      await sleep(clock, waitMs, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProblemError) || !error.retryable) throw error;
      const waitMs = error.retryAfterMs ?? backoffMs(BACKOFFS.failure, failures, clock.random());
      if (clock.now() + waitMs > until) throw new Failed(error.problem, true);
      await sleep(clock, waitMs, signal);
    }
  }
}
