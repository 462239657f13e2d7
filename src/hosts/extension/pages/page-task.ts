import { adding } from '../../../ui/add/adding';
import { send } from '../../../ui/client/send';
import { view } from '../../../ui/state/view.svelte';
import { TASK_CHANNEL } from '../open-page';
import { headersOfClick, headersOfPlayer } from '../sites';
import { readTab } from './read-tab';

/** Does what the context menu or the popup opened the page for, and what they ask of it later. See `PageTask`. */
export function takePageTasks(): void {
  new BroadcastChannel(TASK_CHANNEL).onmessage = async ({ data: { tabId, query } }) => {
    if ((await chrome.tabs.getCurrent())?.id === tabId) await runPageTask(query);
  };
  void runPageTask(location.search);
}

async function runPageTask(query: string): Promise<void> {
  const { pick, reap, link, page, supplied } = Object.fromEntries(new URLSearchParams(query));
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
