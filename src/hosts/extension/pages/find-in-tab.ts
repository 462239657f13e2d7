import type { FoundVideo, Heights } from '../../../model/jobs/found-video';
import { send } from '../../../ui/client/send';
import { readTab } from './read-tab';

const LOOK_EVERY_MS = 500;

/** Opens the page, waits until it has loaded a video, and closes it again. Nothing if the user closes it first. */
export async function findInTab(
  url: string,
  signal: AbortSignal,
): Promise<(FoundVideo & Heights) | undefined> {
  const own = await chrome.tabs.getCurrent();
  const { id } = await chrome.tabs.create({ url, openerTabId: own?.id });
  let seen = '';
  while (id !== undefined && !signal.aborted && (await chrome.tabs.get(id).catch(() => undefined))) {
    const { frames = [] } = await readTab(id).catch(() => ({ frames: [] }));
    // The user may have gone on to another lecture there, or be signing in.
    const isThere =
      frames[0] &&
      new URL(frames[0].url).pathname.replace(/\/$/, '') === new URL(url).pathname.replace(/\/$/, '');
    const now = JSON.stringify(frames);
    const [video] = isThere && now !== seen ? await send('findVideos', { frames }) : [];
    seen = now;
    if (video) {
      await chrome.tabs.remove(id);
      if (own?.id !== undefined) await chrome.tabs.update(own.id, { active: true });
      return video;
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
  }
  return undefined;
}
