export interface Clock {
  now(): number;
  /** Calls `action` once, after `ms`. Returns what cancels it. */
  after(ms: number, action: () => void): () => void;
  /** In `[0, 1)`. */
  random(): number;
}

/** A timer that is this late means that the device slept. */
export const SLEEP_MS = 4000;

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

/** Wakes one waiting loop. A ring while nobody waits is kept for the next wait. */
export class Signal {
  private rung = false;
  private wake?: () => void;

  constructor(private readonly clock: Clock) {}

  readonly notify = (): void => {
    this.rung = true;
    this.wake?.();
  };

  async wait(atMostMs = Infinity): Promise<void> {
    if (!this.rung) {
      const cancel = atMostMs < Infinity ? this.clock.after(atMostMs, this.notify) : undefined;
      await new Promise<void>((resolve) => (this.wake = resolve));
      cancel?.();
    }
    this.rung = false;
  }
}

/** Runs work one piece at a time, in the order given. */
export class Mutex {
  private last: Promise<unknown> = Promise.resolve();

  run<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = result.catch(() => undefined);
    return result;
  }
}
