import type { Given } from '../../model/download';
import type { Collection } from '../../model/jobs/listing';

/** The row whose link led to a collection. */
interface FromRow {
  given: Given;
  /** Runs once some of the files have been started. */
  onStart(): Promise<unknown>;
}

/** The collections that wait for the user to pick from them, one after another. */
class Picking {
  #waiting: Collection[] = $state.raw([]);

  readonly #rows = new WeakMap<Collection, FromRow>();

  get current(): Collection | undefined {
    return this.#waiting[0];
  }

  offer(collection: Collection, row?: FromRow): void {
    if (row) this.#rows.set(collection, row);
    if (this.#waiting.every(({ id }) => id !== collection.id)) this.#waiting = [...this.#waiting, collection];
  }

  rowOf(collection: Collection): FromRow | undefined {
    return this.#rows.get(collection);
  }

  close(collection: Collection): void {
    this.#waiting = this.#waiting.filter((other) => other !== collection);
  }
}

export const picking = new Picking();
