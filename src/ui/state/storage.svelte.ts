import { host } from '../client/host';
import { IS_CHROMIUM } from '../client/browser';
import { install } from './install.svelte';
import { library } from './library.svelte';

/** The browser frees deleted chunks a while later, and does not say when. */
const MEASURE_AFTER_MS = [2000, 1000, 2000, 5000, 20_000];
/** WebKitGTK has none. */
const manager: StorageManager | undefined = navigator.storage;

/** What the browser's storage holds for this origin, and whether it may be evicted. */
class Storage {
  usage = $state<number>();
  persistent = $state<boolean>();
  readonly canPersist = manager !== undefined;
  #step?: number;
  #timer?: ReturnType<typeof setTimeout>;

  /** Measures now, and a few times after any news, so not while idle. */
  follow(): void {
    void this.#measure();
    addEventListener('appinstalled', () => this.askToPersist());
    library.onNews(() => {
      if (this.#step !== 0) this.#measureLater(0);
    });
  }

  #measureLater(step: number): void {
    clearTimeout(this.#timer);
    this.#step = step;
    if (step === MEASURE_AFTER_MS.length) return;
    this.#timer = setTimeout(() => {
      void this.#measure();
      this.#measureLater(step + 1);
    }, MEASURE_AFTER_MS[step]);
  }

  async askToPersist(): Promise<boolean> {
    return (this.persistent ||= (await manager?.persist()) ?? false);
  }

  /** Chromium asks nobody: it grants persistence to a site that may notify, or is installed. */
  get wayToPersist(): 'address' | 'notifications' | 'install' | undefined {
    if (!IS_CHROMIUM) return undefined;
    if (host.move) return 'address';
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
    // Chromium may agree only a while after the app was installed, and asking it shows nothing.
    const asks = IS_CHROMIUM && library.rows.length > 0;
    this.persistent = host.keepsStorage || (await (asks ? manager?.persist() : manager?.persisted()));
    this.usage = (await manager?.estimate())?.usage;
  }
}

export const storage = new Storage();
