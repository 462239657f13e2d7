/** Chromium's offer to install the app. */
class Install {
  #offer = $state.raw<Event & { prompt?(): Promise<unknown> }>();

  constructor() {
    addEventListener('beforeinstallprompt', (event) => {
      event.preventDefault();
      this.#offer = event;
    });
  }

  get offered(): boolean {
    return this.#offer !== undefined;
  }

  /** Call it on a click. */
  async ask(): Promise<void> {
    const asking = this.#offer?.prompt?.();
    this.#offer = undefined;
    await asking;
  }
}

export const install = new Install();
