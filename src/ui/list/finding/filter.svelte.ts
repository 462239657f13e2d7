import { untrack } from 'svelte';
import { SvelteSet } from 'svelte/reactivity';
import { CATEGORY_NAMES, countIn, countsOf, type Category } from '../../state/counts';
import { library } from '../../state/library.svelte';
import { partOf } from '../../state/progress';
import type { Row } from '../../state/row';
import { view } from '../../state/view.svelte';
import { courseKeyOf, withCourses } from './course-rows';
import { failures } from '../problems/failures.svelte';
import { matcherOf } from './search.svelte';
import { sectionsOf, startOfDay, type Sort } from './sections';
import { stageOf, typeOf, type Stage, type Type } from './views';

export type Shown = Stage | Type | Category;

/** Which rows the list shows, and in what order. */
class Filter {
  search = $state('');
  sort: Sort = $state('Newest first');
  today = $state(startOfDay(Date.now()));
  #show: Shown = $state('All');
  /** Narrows the list to the failures of one cause. */
  cause = $state<string>();
  /** The keys of the courses whose lectures have rows too. */
  readonly unfolded = new SvelteSet<string>();
  readonly active = $derived(this.search !== '' || this.#show !== 'All' || this.cause !== undefined);

  /** In the order of the queue. */
  readonly matching = $derived.by(() => {
    if (!this.active) return library.rows;
    const matches = matcherOf(this.search);
    return library.rows.filter((row) => matches(row) && this.#fits(row));
  });

  /** Only rows that are shown, so that a filter never hides what a button is about to act on. */
  readonly selected = $derived(
    view.selected.size
      ? this.matching.filter((row) => view.selected.has(row.key) || view.selected.has(courseKeyOf(row) ?? ''))
      : [],
  );

  readonly sections = $derived(
    sectionsOf(this.active ? this.matching : withCourses(this.matching, this.unfolded), {
      sort: this.sort,
      today: this.today,
      // A finished row's size is settled, so progress elsewhere need not sort the history again.
      sizeOf: (row) => untrack(() => library.recordsOf([row]).map(partOf)[0]?.stored ?? 0),
      waitsWithMany: ({ id }) => failures.foldedCause(id) !== undefined,
    }),
  );

  /** In the order of the screen. */
  readonly rows = $derived(this.sections.flatMap(({ rows }) => rows));
  /** By key, counted from 1. */
  readonly positions = $derived(new Map(this.rows.map(({ key }, index) => [key, index + 1])));

  /** How many rows each view has. */
  readonly sizes = $derived.by(() => {
    const sizes: Partial<Record<string, number>> = { All: library.rows.length };
    for (const row of library.rows)
      for (const name of [stageOf(row), typeOf(row)]) sizes[name] = (sizes[name] ?? 0) + 1;
    return sizes;
  });

  get show(): Shown {
    return this.#show;
  }

  set show(shown: Shown) {
    this.#show = shown;
    this.cause = undefined;
  }

  clear(): void {
    this.search = '';
    this.show = 'All';
  }

  #fits(row: Row): boolean {
    const { show, cause } = this;
    if (cause && failures.foldedCause(row.id) !== cause) return false;
    const category = CATEGORY_NAMES.find((name) => name === show);
    return category
      ? library.recordsOf([row]).some((record) => countIn(countsOf(record), category) > 0)
      : ['All', stageOf(row), typeOf(row)].includes(show);
  }
}

export const filter = new Filter();
