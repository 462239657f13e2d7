import { countIn, countsOf, type Category } from '../state/counts';
import { library } from '../state/library.svelte';
import type { Row } from '../state/row';
import { failures } from './failures.svelte';

/** Which rows the list shows. */
class Filter {
  search = $state('');
  show: Category | 'All' = $state('All');
  /** Narrows the list to the failures of one cause. */
  cause = $state<string>();
  readonly active = $derived(this.search !== '' || this.show !== 'All' || this.cause !== undefined);

  readonly rows = $derived.by(() => {
    if (!this.active) return library.rows;
    const terms = this.search.toLowerCase().split(/\s+/);
    return library.rows.filter((row) => {
      const text = `${row.name} ${row.id}`.toLowerCase();
      return terms.every((term) => text.includes(term)) && this.#fits(row);
    });
  });

  /** By key, counted from 1. */
  readonly positions = $derived(new Map(this.rows.map(({ key }, index) => [key, index + 1])));

  clear(): void {
    this.search = '';
    this.show = 'All';
    this.cause = undefined;
  }

  #fits(row: Row): boolean {
    const { show, cause } = this;
    if (cause && failures.foldedCause(row.id) !== cause) return false;
    return show === 'All' || library.recordsOf([row]).some((record) => countIn(countsOf(record), show) > 0);
  }
}

export const filter = new Filter();
