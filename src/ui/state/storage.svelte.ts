import { library } from './library.svelte';

const MEASURE_AFTER_MS = 2000;

/** What the browser's storage holds for this origin, and whether it may be evicted. */
class Storage {
  usage = $state<number>();
  persistent = $state<boolean>();
  #timer?: ReturnType<typeof setTimeout>;

  /** Measures now, and soon after any news, so never while idle. */
  follow(): void {
    void this.#measure();
    library.onNews(() => (this.#timer ??= setTimeout(() => this.#measure(), MEASURE_AFTER_MS)));
  }

  async askToPersist(): Promise<boolean> {
    return (this.persistent ||= await navigator.storage.persist());
  }

  async #measure(): Promise<void> {
    this.#timer = undefined;
    this.persistent = await navigator.storage.persisted();
    this.usage = (await navigator.storage.estimate()).usage;
  }
}

export const storage = new Storage();
