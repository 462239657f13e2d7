import { SvelteMap, SvelteSet } from 'svelte/reactivity';
import { UNWATCHED, type Watch } from '../../lib/content';
import { closing } from './closing.svelte';

export interface SaveProgress {
  done: number;
  total: number;
}

type Message = { key: string; progress: SaveProgress } | { key: string; cancel: true };

/** In place of a row key, for a save of many rows. */
export const SAVE_ALL = 'all';

const REPORT_EVERY_MS = 200;
const lockOf = (key: string): string => `keepbytes-save ${key}`;

/** The rows that this tab or another is saving. */
class Saves {
  /** By row key. */
  readonly progress = new SvelteMap<string, SaveProgress>();
  /** Rows whose save failed here, or was cancelled in any tab. They are not saved again unasked. */
  readonly held = new SvelteSet<string>();
  readonly #own = new SvelteMap<string, AbortController>();
  #unseen = $state(0);
  readonly #channel = new BroadcastChannel('keepbytes-saves');

  constructor() {
    this.#channel.onmessage = ({ data }: MessageEvent<Message>) =>
      'cancel' in data ? this.#stop(data.key) : this.#follow(data.key, data.progress);
  }

  /** Closing this tab would cut a save short. */
  get busy(): boolean {
    return this.#own.size + this.#unseen > 0;
  }

  /** Waits until no tab is saving the row, and lets none begin while `work` runs. */
  alone<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    return navigator.locks.request(lockOf(key), work);
  }

  /** Shows the row as `saving` in every tab while `work` runs. Only inside `alone`. */
  async show<Result>(key: string, total: number, work: (watch: Watch) => Promise<Result>): Promise<Result> {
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
      return await work({
        signal: cancelling.signal,
        advance,
        closing: (...file) => closing.follow(key, ...file),
      });
    } finally {
      this.#own.delete(key);
      this.progress.delete(key);
    }
  }

  /** For one file of a group, whose row goes on showing the download of the others. */
  async beside(key: string, work: (watch: Watch) => Promise<void>): Promise<void> {
    this.#unseen++;
    await work({ ...UNWATCHED, closing: (...file) => closing.follow(key, ...file) }).finally(
      () => this.#unseen--,
    );
  }

  run<Result>(key: string, total: number, work: (watch: Watch) => Promise<Result>): Promise<Result> {
    return this.alone(key, () => this.show(key, total, work));
  }

  cancel(key: string): void {
    this.#stop(key);
    this.#channel.postMessage({ key, cancel: true } satisfies Message);
  }

  #stop(key: string): void {
    this.held.add(key);
    this.#own.get(key)?.abort();
  }

  #follow(key: string, progress: SaveProgress): void {
    // The lock comes free when that save ends, even if its tab has died.
    if (!this.progress.has(key)) void navigator.locks.request(lockOf(key), () => this.progress.delete(key));
    this.progress.set(key, progress);
  }
}

export const saves = new Saves();
