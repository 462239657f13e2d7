import { backoffMs, BACKOFFS } from '../../../engine/reply';
import { sleep } from '../../../lib/waiting';
import type { FileSpec } from '../../../model/download';
import type { Listing } from '../../../model/jobs/listing';
import { ProblemError } from '../../../model/problem';
import { Failed, type Run } from './run';

/** What a link names. A failure that may pass is waited out, as a download's is. */
export async function lookUp(run: Run, link: FileSpec, asPage = false): Promise<Listing> {
  const { service, clock, signal, patienceMs } = run;
  const until = clock.now() + patienceMs;
  for (let failures = 1; ; failures++) {
    try {
      return await run.patiently(link.url, service.commands.expand({ link, asPage }));
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProblemError) || !error.retryable) throw error;
      const waitMs = error.retryAfterMs ?? backoffMs(BACKOFFS.failure, failures, clock.random());
      if (clock.now() + waitMs > until) throw new Failed(error.problem, true);
      await sleep(clock, waitMs, signal);
    }
  }
}
