import { unusable } from '../../../formats/unusable';
import type { FoundLink } from '../../../formats/web/linked-files';
import type { RenderedPage } from '../../../model/jobs/found-video';

/** `page` is the frame that has it. */
type TabLink = FoundLink & { page: string };

export interface TabContent {
  url: string;
  title: string;
  links: TabLink[];
  /** The page itself first. */
  frames: RenderedPage[];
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
    frames: [top, ...all.filter((other) => other !== top)].flatMap((each) => each.frames),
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
  const fetched = performance.getEntriesByType('resource') as (PerformanceResourceTiming & {
    contentType?: string;
  })[];
  const loaded = [
    // A stream's segments have the names and types of videos, so of what scripts fetch only playlists count.
    ...fetched
      .filter(
        ({ name, contentType = '' }) =>
          /\.(m3u8|mpd)([?#;]|$)/i.test(name) || /mpegurl|dash\+xml/i.test(contentType),
      )
      .map(({ name, contentType }) => ({ url: name, type: contentType })),
    ...within(document).flatMap((element) =>
      element instanceof HTMLVideoElement && !(element.autoplay && element.loop && !element.controls)
        ? { url: element.currentSrc, type: 'video/' }
        : [],
    ),
  ];
  const html = document.documentElement.outerHTML.slice(0, 8_000_000);
  const once = [...new Map(loaded.map((one) => [one.url, one])).values()];
  return { url: page, title: document.title, links, frames: [{ url: page, html, loaded: once }] };
}
