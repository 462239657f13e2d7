import { sourceFor } from '../../../model/jobs/found-video';
import { keyOf } from '../../../model/link';
import { adding } from '../../../ui/add/adding';
import { send } from '../../../ui/client/send';
import { view } from '../../../ui/state/view.svelte';
import { courses } from '../../../ui/video/course.svelte';
import { TASK_CHANNEL } from '../open-page';
import { headersOfClick } from '../sites';
import { readTab } from './read-tab';

/** Does what the context menu or the popup opened the page for, and what they ask of it later. See `PageTask`. */
export function takePageTasks(): void {
  new BroadcastChannel(TASK_CHANNEL).onmessage = async ({ data: { tabId, query } }) => {
    if ((await chrome.tabs.getCurrent())?.id === tabId) await runPageTask(query);
  };
  void runPageTask(location.search);
}

async function runPageTask(query: string): Promise<void> {
  const { pick, reap, course, link, page } = Object.fromEntries(new URLSearchParams(query));
  if (!pick && !reap && !course && !link) return;
  history.replaceState(null, '', location.pathname);
  if (reap) {
    (await import('../../../ui/reap/draft.svelte')).fields.start = reap;
    view.tab = 'reap';
  } else if (link) {
    await adding(({ addLinks }) => addLinks([{ url: link, headers: headersOfClick(page, link) }]));
  } else if (course) {
    const { url, frames } = await readTab(Number(course));
    courses.asked = { link: { url: keyOf(url) }, html: frames[0]?.html };
  } else {
    const { links, frames, ...tab } = await readTab(Number(pick));
    const videos = (await send('findVideos', { frames })).flatMap((video) => {
      const { url, headers, extension, isPlaylist, height } = sourceFor(video.sources)!;
      return { url, headers, video: { name: `${video.name}.${extension}`, isPlaylist, height } };
    });
    const found = links.map((each) => ({ ...each, headers: headersOfClick(each.page, each.url) }));
    await send('offerFromLinks', { page: tab, links: [...videos, ...found] });
  }
}
