import { Workbox } from 'workbox-window';

/** Registers the service worker and follows its updates. */
class Registration {
  /** Why there is no worker, and so no downloading. */
  failure = $state<'insecure' | 'unavailable'>();
  /** `waiting`: a new version is ready. `applied`: another tab switched to it, and this page is the old one. */
  update = $state<'waiting' | 'applied'>();
  #workbox?: Workbox;
  #reloadOnUpdate = false;

  async start(): Promise<void> {
    if (!('serviceWorker' in navigator)) {
      this.failure = isSecureContext ? 'unavailable' : 'insecure';
      return;
    }
    this.#workbox = new Workbox('./sw.js');
    this.#workbox.addEventListener('waiting', () => (this.update = 'waiting'));
    this.#workbox.addEventListener('controlling', () => {
      if (this.#reloadOnUpdate) location.reload();
      else if (this.update) this.update = 'applied';
    });
    try {
      const registration = await this.#workbox.register({ immediate: true });
      if (!registration) this.failure = 'unavailable';
      const first = registration?.active ? undefined : registration?.installing;
      first?.addEventListener('statechange', () => {
        if (first.state === 'redundant' && !registration?.active) this.failure = 'unavailable';
      });
    } catch {
      this.failure = 'unavailable';
    }
  }

  applyUpdate(): void {
    if (this.update === 'applied') return location.reload();
    this.#reloadOnUpdate = true;
    this.#workbox?.messageSkipWaiting();
  }
}

export const registration = new Registration();
