// The browser's list of downloads gives no method and no headers, so the replies that may become one are noted.
import type { Reply } from '../../engine/ports';
import { keyOf } from '../../model/link';
import { headOf } from './reply-heads';

export interface TabRequest extends Pick<Reply, 'status' | 'header'> {
  id: string;
  /** The first address of its redirects that was asked for by GET, with only GETs after it. */
  link?: string;
  url: string;
}

const RECENT = 200;
const recent: TabRequest[] = [];

export function noteTabRequests(): void {
  chrome.webRequest.onHeadersReceived.addListener(
    (heard): undefined => {
      const url = keyOf(heard.url);
      const earlier = recent.findLast(({ id }) => id === heard.requestId);
      const link = heard.method === 'GET' ? (earlier?.link ?? url) : undefined;
      if (recent.push({ id: heard.requestId, link, url, ...headOf(heard) }) > RECENT) recent.shift();
    },
    { urls: ['*://*/*'], types: ['main_frame', 'sub_frame', 'other'] },
    ['responseHeaders'],
  );
}

/** The request that a download came from, given where its redirects ended. */
export function tabRequestFor(url: string): TabRequest | undefined {
  return recent.findLast((request) => request.url === keyOf(url));
}
