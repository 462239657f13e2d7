import { host } from '../client/host';
import { install } from './install.svelte';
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
    addEventListener('appinstalled', () => this.askToPersist());
    library.onNews(() => (this.#timer ??= setTimeout(() => this.#measure(), MEASURE_AFTER_MS)));
  }

  async askToPersist(): Promise<boolean> {
    return (this.persistent ||= (await manager?.persist()) ?? false);
  }

  /**
   * Chromium asks nobody: it grants persistence to a site that may notify, or is installed. It knows a site by its
   * domain or IP address, and `localhost` is neither.
   */
  get wayToPersist(): 'address' | 'notifications' | 'install' | undefined {
    if (!('chrome' in window)) return undefined;
    if (location.hostname === 'localhost') return 'address';
    if (window.Notification?.permission === 'default') return 'notifications';
    return install.offered ? 'install' : undefined;
  }

  /** Call it on a click. */
  async persist(): Promise<boolean> {
    if (await this.askToPersist()) return true;
    await (this.wayToPersist === 'notifications' ? Notification.requestPermission() : install.ask());
    return this.askToPersist();
  }

  async #measure(): Promise<void> {
    this.#timer = undefined;
    this.persistent = host.keepsStorage || (await manager?.persisted());
    this.usage = (await manager?.estimate())?.usage;
  }
}

export const storage = new Storage();
