import { getDomain } from 'tldts';
import { parseUrl } from '../formats/url';
import { sameOrigin } from '../model/link';

/** The registrable domain, such as `example.co.uk`, within which a browser shares cookies. */
export function siteOf(link: string): string {
  const { hostname } = new URL(link);
  return getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}

export function isWebLink(link: string | undefined): link is string {
  return /^https?:/.test(link ?? '') && URL.canParse(link as string);
}

export function originOf(page: string | undefined): string | undefined {
  return page && (parseUrl(page)?.origin ?? 'null');
}

/** What a click on the link would send from that page, under the browser's default policy. */
export function refererFor(page: string | undefined, link: string): Record<string, string> {
  if (!isWebLink(page) || !isWebLink(link) || (page.startsWith('https:') && link.startsWith('http:')))
    return {};
  const { origin, pathname, search } = new URL(page);
  return { referer: origin + (sameOrigin(page, link) ? pathname + search : '/') };
}
