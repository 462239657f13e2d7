import { additions } from './additions';
import { library } from '../state/library.svelte';

/** A removed row's link leaves the record of what was given. Returns what ends the watching. */
export function forgetRemovedLinks(): () => void {
  return library.onNews(({ removed, removedGroups }) => {
    // A playlist's download gives way to a video of the same id.
    const gone = [...removed, ...removedGroups].filter(
      (id) => !library.downloads.has(id) && !library.groups.has(id),
    );
    if (gone.length === 0) return;
    void additions.forget(library.rows.length + library.removedRows.length === 0 ? 'all' : new Set(gone));
  });
}
