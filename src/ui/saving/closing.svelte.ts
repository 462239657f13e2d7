import { SvelteMap } from 'svelte/reactivity';
import { GiB, MiB } from '../../lib/bytes';

/** Below this the wait is too short to tell of, and mostly a fixed cost. */
const SLOW_TO_CLOSE = 16 * MiB;
const PACE = 'keepbytes-ms-per-closed-gib';
const USUAL_MS_PER_GIB = 9000;

/** The browser reads a file through before it commits it, and reports no progress. */
class Closing {
  /** By row key, when it is expected to end, on the clock of `performance.now()`. */
  readonly endsAt = new SvelteMap<string, number>();

  /** At the pace of the last file. */
  expectedMs(bytes: number): number {
    return (bytes / GiB) * Number(localStorage.getItem(PACE) ?? USUAL_MS_PER_GIB);
  }

  async follow(key: string, bytes: number, closed: Promise<void>): Promise<void> {
    if (bytes < SLOW_TO_CLOSE) return;
    const start = performance.now();
    this.endsAt.set(key, start + this.expectedMs(bytes));
    try {
      await closed.finally(() => this.endsAt.delete(key));
      localStorage.setItem(PACE, String((performance.now() - start) / (bytes / GiB)));
    } catch {
      // The save tells of its own failure, and the pace is only an estimate.
    }
  }
}

export const closing = new Closing();
