import type { Clock } from '../../lib/waiting';

export const clock: Clock = {
  now: () => performance.timeOrigin + performance.now(),
  date: () => Date.now(),
  random: () => Math.random(),
  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};
