// The browser's list of downloads gives no method and no headers, so the requests that may become one are noted.
import type { Reply } from '../../../../engine/ports';
import { keyOf, sameOrigin } from '../../../../model/link';
import { usableHeaders } from '../../../../net/rule-headers';
import { originOf } from '../../sites';
import type { Item } from '../../download-items';
import { isSameFile, lengthOf } from './identity';
import { headOf } from '../reply-heads';

/** An address with the headers that the tab sent there. */
export interface Asked {
  url: string;
  headers: Record<string, string>;
}

export interface TabRequest extends Asked, Pick<Reply, 'status' | 'header'> {
  id: string;
  /** The first of its redirects that was asked for by GET, with only GETs after it. */
  link?: Asked;
  /** The origin of the page that began it. Absent where the user typed it. */
  page?: string;
  inFrame: boolean;
  /** The date of its reply. */
  at: number;
  /** Its address gave another file at about the same moment, so it is unknown which download is whose. */
  isAmbiguous?: boolean;
}

const RECENT = 200;
/** How long before a download its reply may have come, and how long after it the news of that reply. */
const CLOSE_MS = 10_000;
const SAME_MOMENT_MS = 1000;
const LOOK_EVERY_MS = 50;
/** Headers about the tab's cache or its connection, which say nothing of the file that is wanted. */
const NOT_REPEATED = /^(if-.*|cache-control|pragma|priority|te|proxy-.*|alt-used)$/;

const recent: TabRequest[] = [];
const sent: { id: string; headers: Asked['headers'] }[] = [];

export function noteTabRequests(): void {
  const { onSendHeaders, onHeadersReceived, OnSendHeadersOptions } = chrome.webRequest;
  const filter: chrome.webRequest.RequestFilter = {
    urls: ['*://*/*'],
    types: ['main_frame', 'sub_frame', 'other'],
  };
  onSendHeaders.addListener(
    ({ requestId, requestHeaders = [] }) =>
      remember(sent, { id: requestId, headers: repeatable(requestHeaders) }),
    filter,
    // Chromium shows Cookie and Referer only with this option, which Firefox refuses.
    OnSendHeadersOptions.EXTRA_HEADERS ? ['requestHeaders', 'extraHeaders'] : ['requestHeaders'],
  );
  onHeadersReceived.addListener(
    (heard): undefined => {
      const { requestId: id, timeStamp: at } = heard;
      const asked = {
        url: keyOf(heard.url),
        headers: sent.findLast((each) => each.id === id)?.headers ?? {},
      };
      const earlier = recent.findLast((each) => each.id === id);
      const link = heard.method === 'GET' ? linkOf(asked, earlier?.link) : undefined;
      const page = earlier?.page ?? originOf(heard.initiator ?? (heard as { originUrl?: string }).originUrl);
      const inFrame = heard.type === 'sub_frame';
      const request: TabRequest = { ...asked, ...headOf(heard), id, link, page, inFrame, at };
      for (const other of recent)
        if (areConfusable(other, request)) other.isAmbiguous = request.isAmbiguous = true;
      remember(recent, request);
    },
    filter,
    ['responseHeaders'],
  );
}

function remember<T>(list: T[], item: T): void {
  if (list.push(item) > RECENT) list.shift();
}

/** An empty Cookie keeps later cookies away too. A host rule may still set the User-Agent. */
function repeatable(headers: { name: string; value?: string }[]): Asked['headers'] {
  const all = usableHeaders(Object.fromEntries(headers.map(({ name, value = '' }) => [name, value])));
  const kept = Object.entries(all).filter(
    ([name, value]) => !NOT_REPEATED.test(name) && value !== navigator.userAgent,
  );
  return { cookie: '', ...Object.fromEntries(kept) };
}

/** One set of headers serves a link's whole origin, so it needs the cookies of each step there. */
function linkOf(step: Asked, link = step): Asked {
  if (link === step || !sameOrigin(link.url, step.url)) return link;
  const pairs = [link, step].flatMap(({ headers }) => (headers.cookie ? headers.cookie.split('; ') : []));
  const cookie = [...new Map(pairs.map((pair) => [pair.split('=')[0], pair])).values()].join('; ');
  return { ...link, headers: { ...link.headers, cookie } };
}

function areConfusable(a: TabRequest, b: TabRequest): boolean {
  const areFiles = a.status === 200 && b.status === 200 && lengthOf(a) === lengthOf(b);
  return areFiles && a.url === b.url && b.at - a.at < SAME_MOMENT_MS && !isSameFile(a, b);
}

/** The request that a download came from. It is given once, so that it never stands for a later one. */
export async function takeTabRequest({
  url,
  finalUrl = url,
  startTime,
}: Item): Promise<TabRequest | undefined> {
  const distance = ({ at }: TabRequest): number => Math.abs(at - Date.parse(startTime));
  // The browser may tell of a download before it tells of its reply.
  for (let waited = 0; waited < CLOSE_MS; waited += LOOK_EVERY_MS) {
    const [closest] = recent
      .filter((request) => request.url === keyOf(finalUrl) && distance(request) < CLOSE_MS)
      .sort((a, b) => distance(a) - distance(b));
    if (closest) return recent.splice(recent.indexOf(closest), 1)[0];
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
  }
  return undefined;
}
