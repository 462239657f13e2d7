import { unusable } from '../../../formats/unusable';
import type { FoundLink } from '../../../formats/web/linked-files';

/** `page` is the frame that has it. */
export type TabLink = FoundLink & { page: string };

export interface TabContent {
  url: string;
  title: string;
  links: TabLink[];
  /** The HLS playlists that it has loaded, in that order. */
  playlists: TabLink[];
}

/** Reads a tab as it is rendered, frames included. The script runs once, and leaves nothing behind. */
export async function readTab(tabId: number): Promise<TabContent> {
  const frames = await chrome.scripting
    .executeScript({ target: { tabId, allFrames: true }, func: readFrame, injectImmediately: true })
    .catch(() => []);
  const top = frames.find(({ frameId }) => frameId === 0)?.result;
  if (!top)
    throw unusable(
      'That tab is closed, or the browser lets no extension read it. Paste its address instead.',
    );
  const all = frames.flatMap(({ result }) => result ?? []);
  return {
    ...top,
    links: all.flatMap(({ links }) => links),
    playlists: all.flatMap(({ playlists }) => playlists),
  };
}

/** Runs in the page, so it can use nothing from outside itself. */
function readFrame(): TabContent {
  const page = location.href;
  const within = (root: ParentNode): Element[] =>
    [...root.querySelectorAll('*')].flatMap((element) => [
      element,
      ...(element.shadowRoot ? within(element.shadowRoot) : []),
    ]);
  const links = within(document).flatMap((element): TabLink | [] => {
    if (element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement) {
      const download = element.getAttribute('download') ?? undefined;
      return { page, url: element.href, text: element.textContent, download };
    }
    if (!element.matches('img, video, audio, source, track, embed, object')) return [];
    const { currentSrc, src, data } = element as { currentSrc?: string; src?: string; data?: string };
    return { page, url: currentSrc || src || data || '', embedded: true };
  });
  const loaded = performance.getEntriesByType('resource') as (PerformanceEntry & { contentType?: string })[];
  const playlists = [
    ...loaded,
    ...links.filter(({ embedded }) => embedded).map(({ url }) => ({ name: url, contentType: '' })),
  ]
    .filter(
      ({ name, contentType = '' }) =>
        /^https?:[^?#]*\.m3u8([?#]|$)/i.test(name) || /mpegurl/i.test(contentType),
    )
    .map(({ name }) => name);
  return {
    url: page,
    title: document.title,
    links,
    playlists: [...new Set(playlists)].map((url) => ({ page, url })),
  };
}
