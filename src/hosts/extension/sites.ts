import { getDomain } from 'tldts';
import { parseUrl } from '../../formats/links/url';
import { keyOf } from '../../model/link';
import { referrerFor } from '../../model/net/referrer';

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

/** The header that a click on the link would send from that page. */
export function headersOfClick(page: string | undefined, link: string): Record<string, string> {
  const referer = isWebLink(page) && isWebLink(link) && referrerFor(link, keyOf(page));
  return referer ? { referer } : {};
}
