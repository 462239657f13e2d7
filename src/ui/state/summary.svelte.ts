import { untrack } from 'svelte';
import { isFinished, WORKING_STATES } from '../../model/status';
import { countsOf, sumOf } from './counts';
import { library } from './library.svelte';
import { Pace, partOf, progressOf } from './progress';
import type { Row } from './row';

/** The links of one paste or import are added within this time. */
const TOGETHER_MS = 1000;

const isSettled = ({ kind, state }: Row): boolean => kind === 'download' && isFinished(state);

/** The whole queue in a few numbers. */
class Summary {
  readonly #workingRows = $derived(library.rows.filter(({ state }) => WORKING_STATES.includes(state)));
  readonly working = $derived(this.#workingRows.length);
  readonly running = $derived(
    library.live.length > 0 || this.#workingRows.some(({ state }) => state === 'running'),
  );
  readonly speed = $derived(library.live.reduce((sum, { speed }) => sum + speed, 0));
  // A finished download counts otherwise only when its row changes, so progress need not count the history again.
  readonly #settledCounts = $derived.by(() => {
    const rows = library.rows.filter(isSettled);
    return untrack(() => sumOf(library.recordsOf(rows).map(countsOf)));
  });
  readonly #otherRows = $derived(library.rows.filter((row) => !isSettled(row)));
  readonly counts = $derived(
    sumOf([this.#settledCounts, ...library.recordsOf(this.#otherRows).map(countsOf)]),
  );

  /** When the oldest row was added that has been at work since the queue was last idle. */
  #since = Infinity;
  #pace = new Pace();
  #paceOf = 0;

  /** Of the rows at work, and of those that finished in the same stretch of work. */
  readonly progress = $derived.by(() => {
    const working = library.recordsOf(this.#workingRows);
    this.#since = working.length
      ? working.reduce((since, { addedAt }) => Math.min(since, addedAt), this.#since)
      : Infinity;
    const from = this.#since - TOGETHER_MS;
    const finished = library
      .recordsOf(library.rows.filter(({ at, state }) => at > from && isFinished(state)))
      .filter(({ addedAt }) => addedAt > from);
    const parts = [...working, ...finished].map(partOf);
    // A row that joins brings its stored bytes along, which are no speed.
    if (parts.length !== this.#paceOf) [this.#pace, this.#paceOf] = [new Pace(), parts.length];
    const progress = progressOf(parts);
    return { ...progress, pace: this.#pace.measure(performance.now(), progress.stored) || this.speed };
  });
}

export const summary = new Summary();
