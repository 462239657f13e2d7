import { adding } from '../../../ui/add/adding';
import { send } from '../../../ui/client/send';
import { view } from '../../../ui/state/view.svelte';
import { headersOfClick, headersOfPlayer } from '../sites';
import { readTab } from './read-tab';

/** Does what the page was opened for, by the context menu or the popup. See `PageTask`. */
export async function runPageTask(): Promise<void> {
  const { pick, reap, link, page, supplied } = Object.fromEntries(new URLSearchParams(location.search));
  if (!pick && !reap && !link) return;
  history.replaceState(null, '', location.pathname);
  if (reap) {
    (await import('../../../ui/reap/draft.svelte')).fields.start = reap;
    view.tab = 'reap';
  } else if (link) {
    const headers = (supplied ? headersOfPlayer : headersOfClick)(page, link);
    const file = { url: link, headers, suppliedBy: supplied && page };
    await adding(({ addLinks }) => addLinks([file]));
  } else {
    const { links, playlists, ...tab } = await readTab(Number(pick));
    const found = [
      ...links.map((each) => ({ ...each, headers: headersOfClick(each.page, each.url) })),
      ...playlists.map((each) => ({ ...each, headers: headersOfPlayer(each.page, each.url) })),
    ];
    await send('offerFromLinks', { page: tab, links: found });
  }
}
