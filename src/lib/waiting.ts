export interface Clock {
  /** For durations: it never jumps. */
  now(): number;
  /** The time of day, which the user or the system may set. */
  date(): number;
  /** Calls `action` once, after `ms`. Returns what cancels it. */
  after(ms: number, action: () => void): () => void;
  /** Resolves once the thread's other waiting work has run. Absent where none needs frequent turns. */
  giveWay?(): Promise<void>;
  /** In `[0, 1)`. */
  random(): number;
}

/** Resolves after `ms`, or at once when the signal aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  if (ms <= 0 || signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      cancel();
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const cancel = clock.after(ms, end);
    signal?.addEventListener('abort', end);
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
    // The result is not kept: it may hold a Blob, whose room in storage would never be freed.
    this.last = result.then(
      () => undefined,
      () => undefined,
    );
    return result;
  }
}

/** Makes one call of all those that come while the one before is under way, as a transaction has a fixed cost. */
export function together<Input, Output>(
  run: (inputs: Input[]) => Promise<readonly Output[] | void>,
): (input: Input) => Promise<Output | undefined> {
  let next: { inputs: Input[]; outputs: ReturnType<typeof run> } | undefined;
  const mutex = new Mutex();
  return async (input) => {
    if (!next) {
      const inputs: Input[] = [];
      const outputs = mutex.run(() => {
        next = undefined;
        return run(inputs);
      });
      next = { inputs, outputs };
    }
    const index = next.inputs.push(input) - 1;
    return (await next.outputs)?.[index];
  };
}
