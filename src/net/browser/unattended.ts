// Requests that the browser makes by itself, with no worker running, and the replies that it keeps for later.
import type { Reply } from '../../engine/ports';
import { parseContentRange, rangeHeader } from '../../formats/http/http-range';
import type { PlannedRequest } from '../../model/background-fetch';
import type { Bytes } from '../../lib/bytes';
import { ProblemError } from '../../model/problem';
import type { Range } from '../../lib/range';
import { FETCH_PATH, toRelay } from '../../model/net/relay';
import type { Settings } from '../../model/settings';
import { readerOf } from '../../engine/reply';
import type { CookieJar } from '../cookie-jar';
import { ANONYMOUS } from './direct';
import { createRelayFinder } from './find-relay';
import { describe } from '../raw-exchange';
import { relayedReply } from './relayed-reply';

export interface BackgroundRange {
  link: string;
  range: Range;
  relayed: boolean;
}

export async function planRequests(
  ranges: BackgroundRange[],
  settings: Settings,
  cookies: CookieJar,
): Promise<PlannedRequest[]> {
  const relay = ranges.some(({ relayed }) => relayed) && (await createRelayFinder(() => settings).find(true));
  const planned = ranges.map(async ({ link, range, relayed }) => {
    if (!relayed) return { url: link, init: { ...ANONYMOUS, headers: { range: rangeHeader(range) } } };
    if (typeof relay !== 'object') throw new ProblemError({ kind: 'relay-down' });
    if ('unpaired' in relay) throw new ProblemError({ kind: 'relay-down', ...relay });
    const cookie = await cookies.headerFor(link);
    const body = JSON.stringify(describe({ url: link, range, headers: cookie ? { cookie } : {} }));
    return { url: relay.address + FETCH_PATH, init: { ...toRelay(relay.key), body } };
  });
  return Promise.all(planned);
}

/**
 * Chromium resumes a cut range by itself, with no overlap, and keeps only the last head. Such a body comes back as
 * the two replies that it is, so that the engine checks where they meet.
 */
export async function repliesOf(
  { link, range, relayed }: BackgroundRange,
  response: Response,
): Promise<{ asked: Range; reply: Reply }[]> {
  if (relayed) return [{ asked: range, reply: relayedReply({ url: link, range }, response) }];
  const body = await response.blob();
  const head: Omit<Reply, 'read'> = {
    status: response.status,
    url: response.url,
    header: (name) => response.headers.get(name) ?? undefined,
    showsAllHeaders: false,
    route: 'direct',
  };
  const reading = (part: Blob): Reply['read'] => readerOf(part.stream() as ReadableStream<Bytes>);
  const earlier = body.size - Number(head.header('content-length') ?? body.size);
  if (response.status !== 206 || earlier <= 0)
    return [{ asked: range, reply: { ...head, read: reading(body) } }];

  const seam = range.start + earlier;
  const stated = parseContentRange(head.header('content-range'));
  const ofFirst: Record<string, string | undefined> = {
    'content-length': String(earlier),
    'content-range': stated && `${rangeHeader({ start: range.start, end: seam })}/${stated.total ?? '*'}`,
  };
  const header = (name: string): string | undefined => (name in ofFirst ? ofFirst[name] : head.header(name));
  return [
    {
      asked: { start: range.start, end: seam },
      reply: { ...head, header, read: reading(body.slice(0, earlier)) },
    },
    { asked: { start: seam, end: range.end }, reply: { ...head, read: reading(body.slice(earlier)) } },
  ];
}
