import { SvelteMap } from 'svelte/reactivity';
import type { Watch } from '../../save/entry';

export interface SaveProgress {
  done: number;
  total: number;
}

type Message = { key: string; progress: SaveProgress } | { key: string; cancel: true };

const REPORT_EVERY_MS = 200;
const lockOf = (key: string): string => `keepbytes-save ${key}`;

/** The rows that this tab or another is saving. */
class Saves {
  /** By row key. */
  readonly progress = new SvelteMap<string, SaveProgress>();
  readonly #own = new SvelteMap<string, AbortController>();
  readonly #channel = new BroadcastChannel('keepbytes-saves');

  constructor() {
    this.#channel.onmessage = ({ data }: MessageEvent<Message>) =>
      'cancel' in data ? this.#own.get(data.key)?.abort() : this.#follow(data.key, data.progress);
  }

  /** Closing this tab would cut a save short. */
  get busy(): boolean {
    return this.#own.size > 0;
  }

  /** Shows the row as `saving` in every tab while `work` runs. Waits for another tab's save of the same row. */
  run<Result>(key: string, total: number, work: (watch: Watch) => Promise<Result>): Promise<Result> {
    return navigator.locks.request(lockOf(key), async () => {
      const cancelling = new AbortController();
      let done = 0;
      let reportedAt = -Infinity;
      const advance = (bytes: number): void => {
        done += bytes;
        if (done < total && performance.now() - reportedAt < REPORT_EVERY_MS) return;
        reportedAt = performance.now();
        const progress = { done: Math.min(done, total), total };
        this.progress.set(key, progress);
        this.#channel.postMessage({ key, progress } satisfies Message);
      };
      this.#own.set(key, cancelling);
      try {
        advance(0);
        return await work({ signal: cancelling.signal, advance });
      } finally {
        this.#own.delete(key);
        this.progress.delete(key);
      }
    });
  }

  cancel(key: string): void {
    this.#own.get(key)?.abort();
    this.#channel.postMessage({ key, cancel: true } satisfies Message);
  }

  #follow(key: string, progress: SaveProgress): void {
    // The lock comes free when that save ends, even if its tab has died.
    if (!this.progress.has(key)) void navigator.locks.request(lockOf(key), () => this.progress.delete(key));
    this.progress.set(key, progress);
  }
}

export const saves = new Saves();
