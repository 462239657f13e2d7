import type { Collection } from '../../model/listing';

/** The collections that wait for the user to pick from them, one after another. */
class Picking {
  #waiting: Collection[] = $state.raw([]);

  readonly #onStart = new WeakMap<Collection, () => Promise<unknown>>();

  get current(): Collection | undefined {
    return this.#waiting[0];
  }

  /** `onStart` runs once some of its files have been started. */
  offer(collection: Collection, onStart?: () => Promise<unknown>): void {
    if (onStart) this.#onStart.set(collection, onStart);
    if (this.#waiting.every(({ id }) => id !== collection.id)) this.#waiting = [...this.#waiting, collection];
  }

  async started(collection: Collection): Promise<void> {
    await this.#onStart.get(collection)?.();
  }

  close(collection: Collection): void {
    this.#waiting = this.#waiting.filter((other) => other !== collection);
  }
}

export const picking = new Picking();
