const SAMPLE_MS = 100;
const BUSY_SHARE = 0.9;

let sample = { at: performance.now(), use: performance.eventLoopUtilization(), isBusy: false };
let waiting: (() => void)[] = [];

/**
 * Calls `wake` now, or in a busy process together with the others whose sockets were ready in this turn. Replies then
 * pass through each step side by side, which takes a third less time than one after another, as the code stays in the
 * processor's caches. With time to spare, that would only delay the first of them.
 */
export function inTurn(wake: () => void): void {
  if (!isBusy()) return wake();
  if (waiting.push(wake) === 1) setImmediate(wakeAll);
}

function wakeAll(): void {
  const all = waiting;
  waiting = [];
  for (const wake of all) wake();
}

function isBusy(): boolean {
  const at = performance.now();
  if (at - sample.at >= SAMPLE_MS) {
    const use = performance.eventLoopUtilization();
    sample = { at, use, isBusy: performance.eventLoopUtilization(use, sample.use).utilization >= BUSY_SHARE };
  }
  return sample.isBusy;
}
