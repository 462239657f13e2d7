import type { Clock } from '../../../lib/waiting';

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
