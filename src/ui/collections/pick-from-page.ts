import { filesAmong, type FoundLink } from '../../formats/web/linked-files';
import type { Download } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { send } from '../client/send';
import { currentLink } from '../../model/sources';
import { notices } from '../state/notices.svelte';
import { picking } from './picking.svelte';

/** Opens the picker with the files among the links of a page that has been read in a tab. */
export function pickFromLinks(page: { url: string; title?: string }, links: readonly FoundLink[]): void {
  const found = filesAmong(page, links);
  if (found.files.length > 0) picking.offer(found);
  else notices.fail(new ProblemError({ kind: 'no-linked-files' }));
}

/** For a row whose link is a page or a folder. The files that are picked take its place. */
export async function pickFromRow(download: Download): Promise<void> {
  const { key, given } = download;
  try {
    const found = await send('expand', { link: currentLink(download), asPage: true });
    if ('file' in found) return;
    const onStart = (): Promise<void> => send('removePageRow', { key });
    picking.offer(found, { given, onStart });
  } catch (error) {
    notices.fail(error);
  }
}
