import { host } from '../client/host';
import { library } from './library.svelte';

const MEASURE_AFTER_MS = 2000;
/** WebKitGTK has none. */
const manager: StorageManager | undefined = navigator.storage;

/** What the browser's storage holds for this origin, and whether it may be evicted. */
class Storage {
  usage = $state<number>();
  persistent = $state<boolean>();
  readonly canPersist = manager !== undefined;
  #timer?: ReturnType<typeof setTimeout>;

  /** Measures now, and soon after any news, so never while idle. */
  follow(): void {
    void this.#measure();
    library.onNews(() => (this.#timer ??= setTimeout(() => this.#measure(), MEASURE_AFTER_MS)));
  }

  async askToPersist(): Promise<boolean> {
    return (this.persistent ||= (await manager?.persist()) ?? false);
  }

  async #measure(): Promise<void> {
    this.#timer = undefined;
    this.persistent = host.keepsStorage || (await manager?.persisted());
    this.usage = (await manager?.estimate())?.usage;
  }
}

export const storage = new Storage();
