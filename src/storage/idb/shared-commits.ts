import type { Batch, Write } from '../batch';
import { KiB } from '../../lib/bytes';
import { together } from '../../lib/waiting';

type Commit = (batch: Batch) => Promise<void>;

/** Each transaction has a fixed cost, so downloads that write while one is on its way share the next. */
export function sharingTransactions(commit: Commit): Commit {
  // One write that fails must not fail the others, so each is then tried alone.
  const share = together((writes: Write[]) =>
    commit({ writes }).catch((error: unknown) =>
      writes.length > 1 ? writes.map(() => 'failed' as const) : Promise.reject(error),
    ),
  );

  return async (batch) => {
    const { writes = [], ...rest } = batch;
    const [write] = writes;
    // Large chunks are written side by side, and what frees room must not wait behind what needs it.
    const isLarge = write?.put?.some(({ bytes }) => bytes.length > 256 * KiB);
    if (!write || writes.length > 1 || Object.keys(rest).length || isLarge || write.clear)
      return commit(batch);
    if ((await share(write)) === 'failed') await commit(batch);
  };
}
