// The browser's list of downloads gives no method and no headers, so the replies that may become one are noted.
import type { Reply } from '../../engine/ports';
import { keyOf } from '../../model/link';
import { isWebLink, originOf } from '../sites';
import { headOf } from './reply-heads';

export interface TabRequest extends Pick<Reply, 'status' | 'header'> {
  id: string;
  /** The first address of its redirects that was asked for by GET, with only GETs after it. */
  link?: string;
  url: string;
  /** The origin of the page that began it. Absent where the user typed it. */
  page?: string;
  inFrame: boolean;
  /** The date of its reply. */
  at: number;
}

const RECENT = 200;
/** How long before a download its reply may have come, and how long after it the news of that reply. */
const CLOSE_MS = 10_000;
const LOOK_EVERY_MS = 50;
const recent: TabRequest[] = [];

export function noteTabRequests(): void {
  chrome.webRequest.onHeadersReceived.addListener(
    (heard): undefined => {
      const url = keyOf(heard.url);
      const earlier = recent.findLast(({ id }) => id === heard.requestId);
      const link = heard.method === 'GET' ? (earlier?.link ?? url) : undefined;
      const page = earlier?.page ?? originOf(heard.initiator ?? (heard as { originUrl?: string }).originUrl);
      const request = { id: heard.requestId, link, url, page, inFrame: heard.type === 'sub_frame' };
      if (recent.push({ ...request, at: heard.timeStamp, ...headOf(heard) }) > RECENT) recent.shift();
    },
    { urls: ['*://*/*'], types: ['main_frame', 'sub_frame', 'other'] },
    ['responseHeaders'],
  );
}

function indexFor({ url, finalUrl = url, startTime }: chrome.downloads.DownloadItem): number {
  const since = Date.parse(startTime) - CLOSE_MS;
  return recent.findLastIndex((request) => request.url === keyOf(finalUrl) && request.at >= since);
}

/** The request that a download came from. It is given once, so that it never stands for a later one. */
export function takeTabRequest(item: chrome.downloads.DownloadItem): TabRequest | undefined {
  const index = indexFor(item);
  return index < 0 ? undefined : recent.splice(index, 1)[0];
}

/** Firefox may tell of a download before it tells of its reply. */
export async function untilNoted(item: chrome.downloads.DownloadItem): Promise<void> {
  for (
    let waited = 0;
    waited < CLOSE_MS && isWebLink(item.url) && indexFor(item) < 0;
    waited += LOOK_EVERY_MS
  )
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
}
