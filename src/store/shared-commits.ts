import type { Batch, Write } from '../engine/ports';
import { KiB } from '../model/bytes';
import { Mutex } from '../model/waiting';

type Commit = (batch: Batch) => Promise<void>;

/** Each transaction has a fixed cost, so downloads that write while one is on its way share the next. */
export function sharingTransactions(commit: Commit): Commit {
  const mutex = new Mutex();
  let next: { writes: Write[]; done: Promise<void> } | undefined;

  return async (batch) => {
    const { writes = [], ...rest } = batch;
    const [write] = writes;
    // Large chunks are written side by side, and what frees room must not wait behind what needs it.
    const isLarge = write?.put?.some(({ bytes }) => bytes.length > 256 * KiB);
    if (!write || writes.length > 1 || Object.keys(rest).length || isLarge || write.clear)
      return commit(batch);
    if (!next) {
      const gathered: Write[] = [];
      const done = mutex.run(() => {
        next = undefined;
        return commit({ writes: gathered });
      });
      next = { writes: gathered, done };
    }
    const shared = next;
    shared.writes.push(write);
    // One write that fails must not fail the others.
    return shared.done.catch((error: unknown) =>
      shared.writes.length > 1 ? commit(batch) : Promise.reject(error),
    );
  };
}
