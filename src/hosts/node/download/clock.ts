import { SLEEP_MS } from '../../../engine/http/policies';
import type { Clock } from '../../../lib/waiting';

/** Each call gives the time since the last. A machine's sleep, or Ctrl+Z, does not count as time without progress. */
export function stopwatch(clock: Pick<Clock, 'now'>): () => number {
  let last = clock.now();
  return () => {
    const ms = clock.now() - last;
    last += ms;
    return ms < SLEEP_MS ? ms : 0;
  };
}

/** Its timers end with the run, so that none keeps the program alive. */
export function createClock(): Clock & { stop(): void } {
  const timers = new Set<NodeJS.Timeout>();
  let hasStopped = false;
  return {
    now: () => performance.now(),
    date: () => Date.now(),
    random: () => Math.random(),
    after(ms, action) {
      const timer = setTimeout(() => (timers.delete(timer), action()), ms);
      if (hasStopped) timer.unref();
      timers.add(timer);
      return () => (timers.delete(timer), clearTimeout(timer));
    },
    stop() {
      hasStopped = true;
      for (const timer of timers) timer.unref();
    },
  };
}
