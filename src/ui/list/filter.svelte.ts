import { WORKING_STATES, type DownloadState } from '../../model/download';
import { library } from '../state/library.svelte';

export const SHOWS = {
  All: undefined,
  Active: WORKING_STATES,
  Paused: ['paused'],
  'Needs you': ['blocked'],
  Complete: ['complete'],
  Saved: ['saved'],
} satisfies Record<string, readonly DownloadState[] | undefined>;

/** Which rows the list shows. */
class Filter {
  search = $state('');
  show: keyof typeof SHOWS = $state('All');
  readonly active = $derived(this.search !== '' || this.show !== 'All');

  readonly rows = $derived.by(() => {
    if (!this.active) return library.rows;
    const states: readonly DownloadState[] | undefined = SHOWS[this.show];
    const terms = this.search.toLowerCase().split(/\s+/);
    return library.rows.filter(({ name, id, state }) => {
      const text = `${name} ${id}`.toLowerCase();
      return (states?.includes(state) ?? true) && terms.every((term) => text.includes(term));
    });
  });

  clear(): void {
    this.search = '';
    this.show = 'All';
  }
}

export const filter = new Filter();
