import type { FileSpec } from '../../model/download';
import { send } from '../client/send';
import { keyOf } from '../../model/link';
import { library } from '../state/library.svelte';

/** Later than this, a picker would come out of the blue. The row still offers it. */
const PATIENCE_MS = 120_000;

/** Opens the picker for each of these new links that turns out to be a folder only once it has a row. */
export function openFoldersAmong(links: readonly FileSpec[]): void {
  const keys = new Set(links.flatMap(({ url }) => (URL.canParse(url) ? keyOf(url) : [])));
  const stop = library.onNews(({ downloads }) => {
    for (const download of downloads) {
      const { problem } = download.status;
      if (problem?.kind === 'page-instead' && problem.page === 'folder' && keys.delete(download.key))
        void send('offerFromRow', { key: download.key });
    }
  });
  setTimeout(stop, PATIENCE_MS);
}
