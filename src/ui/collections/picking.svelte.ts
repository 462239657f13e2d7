import type { Collection } from '../../model/listing';

/** The collections that wait for the user to pick from them, one after another. */
class Picking {
  #waiting: Collection[] = $state.raw([]);

  get current(): Collection | undefined {
    return this.#waiting[0];
  }

  offer(collection: Collection): void {
    if (this.#waiting.every(({ id }) => id !== collection.id)) this.#waiting = [...this.#waiting, collection];
  }

  close(collection: Collection): void {
    this.#waiting = this.#waiting.filter((other) => other !== collection);
  }
}

export const picking = new Picking();
