export interface Clock {
  /** For durations: it never jumps. */
  now(): number;
  /** The time of day, which the user or the system may set. */
  date(): number;
  /** Calls `action` once, after `ms`. Returns what cancels it. */
  after(ms: number, action: () => void): () => void;
  /** In `[0, 1)`. */
  random(): number;
}

/** Resolves after `ms`, or at once when the signal aborts. */
export function sleep(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  if (ms <= 0 || signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      cancel();
      signal.removeEventListener('abort', end);
      resolve();
    };
    const cancel = clock.after(ms, end);
    signal.addEventListener('abort', end);
  });
}

/** Wakes one waiting loop. A call of `notify` while nobody waits is kept for the next wait. */
export class Signal {
  private notified = false;
  private wake?: () => void;

  constructor(private readonly clock: Clock) {}

  readonly notify = (): void => {
    this.notified = true;
    this.wake?.();
  };

  async wait(atMostMs = Infinity): Promise<void> {
    if (!this.notified) {
      const cancel = atMostMs < Infinity ? this.clock.after(atMostMs, this.notify) : undefined;
      await new Promise<void>((resolve) => (this.wake = resolve));
      cancel?.();
    }
    this.notified = false;
  }
}

/** Runs one function at a time, in the order given. */
export class Mutex {
  private last: Promise<unknown> = Promise.resolve();

  run<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = result.catch(() => undefined);
    return result;
  }
}
