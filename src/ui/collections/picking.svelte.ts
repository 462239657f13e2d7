import type { Offer } from '../../app/interface/collections';
import { rowKey } from '../../model/row';
import { on } from '../client/send';
import { view } from '../state/view.svelte';

/** The collections that wait for the user to pick from them, one after another. */
class Picking {
  #waiting: Offer[] = $state.raw([]);

  get current(): Offer | undefined {
    return this.#waiting[0];
  }

  follow(): void {
    on('offer', ({ offer }) => this.offer(offer));
    on('job-started', ({ job }) => (view.sought = rowKey('group', job)));
  }

  offer(offer: Offer): void {
    if (this.#waiting.every(({ collection }) => collection.id !== offer.collection.id))
      this.#waiting = [...this.#waiting, offer];
  }

  close(offer: Offer): void {
    this.#waiting = this.#waiting.filter((other) => other !== offer);
  }
}

export const picking = new Picking();
