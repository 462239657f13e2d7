import type { FileRequest } from '../../engine/ports';
import { sourceOf } from '../../formats/links/source';
import type { WebPage } from '../../formats/web/web-page';
import { keyOf, sameOrigin, urlOf } from '../../model/link';
import { referrerFor } from '../../model/net/referrer';
import { sleep } from '../../lib/waiting';
import type { HandlerContext } from '../handler';
import { dropbox } from '../sites/dropbox';
import { gitHubFiles } from '../sites/github';
import { gitLab } from '../sites/gitlab';
import { googleDriveFiles } from '../sites/google-drive';
import { nextcloudFiles } from '../sites/nextcloud';
import { sourceForge } from '../sites/sourceforge';
import { visit, type Visit } from './read-page';
import type { Share } from './share';

const SHARES: Share[] = [googleDriveFiles, dropbox, sourceForge, gitLab, gitHubFiles, nextcloudFiles];
const MAX_PAGES = 8;
/** The engine takes a much longer wait for a host that has fallen silent. */
const LONGEST_WAIT_MS = 10_000;
/** How a host answers whose link only looked like a service's. */
export const WRONG_GUESS = [400, 403, 404, 405];

export interface Trail extends Visit {
  /** Every page on the way, the last one included. */
  pages: WebPage[];
}

/** Goes from a link through share pages and pages that forward, to the file or to the page where that ends. */
export async function followPages(
  request: FileRequest,
  { send, clock }: HandlerContext,
  limit: number,
): Promise<Trail> {
  const pages: WebPage[] = [];
  const asked = new Set<string>();
  const go = (link: string): Promise<Visit> => {
    const url = onOwnHost(link) ?? link;
    asked.add(keyOf(link)).add(keyOf(url));
    const elsewhere = { headers: {}, suppliedBy: request.suppliedBy ?? request.url };
    // Some hosts give a file only to those who come from its page.
    const referrer = referrerFor(url, pages.at(-1)?.url ?? request.suppliedBy);
    const next = { ...request, referrer, ...(!sameOrigin(url, request.url) && elsewhere) };
    return visit({ ...next, ...sourceOf(url, next.headers) }, send, limit);
  };

  let here = await go(request.url);
  while (here.page) {
    const { page } = here;
    pages.push(page);
    asked.add(keyOf(page.url));
    if (pages.length === MAX_PAGES) break;
    const isNew = (link?: string): link is string => link !== undefined && !asked.has(keyOf(link));
    const stated = [...SHARES.map((share) => share.linkOn?.(page)), page.forwardsTo].find(isNew);
    if (!stated && page.asksForPassword) break;
    const link = stated ?? byShape(new URL(page.url)).find(isNew);
    if (!link) break;
    let next = await go(link);
    if (link === page.forwardsTo && mayBeTooEarly(next, page)) {
      next.close();
      await sleep(clock, page.countdownMs ?? 0, request.signal);
      next = await go(link);
    }
    if (!stated && !next.page && WRONG_GUESS.includes(next.reply.status)) {
      next.close();
      break;
    }
    here.close();
    here = next;
  }
  return { ...here, pages };
}

/** Most hosts do not mind a countdown being skipped. The others refuse, or send the visitor back to it. */
function mayBeTooEarly({ reply, page }: Visit, { url, countdownMs }: WebPage): boolean {
  const isTurnedAway = [...WRONG_GUESS, 425].includes(reply.status) || page?.url === url;
  return isTurnedAway && countdownMs > 0 && countdownMs <= LONGEST_WAIT_MS;
}

/** The file's own address, for a share link on its service's host. */
export function onOwnHost(link: string): string | undefined {
  const { hostname } = urlOf(link);
  return SHARES.map(({ hosts, fileLink }) =>
    hosts?.test(hostname) ? fileLink(new URL(link))?.href : undefined,
  ).find(Boolean);
}

/** Where the file would be, if the link's host ran one of the services. */
export function byShape(url: URL): string[] {
  return SHARES.flatMap(({ fileLink }) => fileLink(url)?.href ?? []);
}
