import { storedBytes, WORKING_STATES } from '../../model/download';
import { library } from './library.svelte';

/** The whole queue in a few numbers. */
class Summary {
  readonly #workingRows = $derived(library.rows.filter(({ state }) => WORKING_STATES.includes(state)));
  readonly working = $derived(this.#workingRows.length);
  readonly running = $derived(
    library.live.length > 0 || this.#workingRows.some(({ state }) => state === 'running'),
  );
  readonly speed = $derived(library.live.reduce((sum, { speed }) => sum + speed, 0));

  /** Of the working rows whose length is known. */
  readonly bytes = $derived.by(() => {
    const { downloads, groups } = library;
    const sum = { stored: 0, total: 0 };
    for (const { kind, id } of this.#workingRows) {
      const download = kind === 'download' ? downloads.get(id) : undefined;
      const group = kind === 'group' ? groups.get(id) : undefined;
      // A site's size is unknown until all of it has been found.
      const tally = group?.crawl?.counts.waiting ? undefined : group?.tally;
      const total = download?.total ?? tally?.total;
      if (!total) continue;
      sum.total += total;
      sum.stored += Math.min(total, download ? storedBytes(download) : (tally?.stored ?? 0));
    }
    return sum;
  });
}

export const summary = new Summary();
