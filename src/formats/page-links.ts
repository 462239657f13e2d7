import { string as cssString } from 'css-tree/utils';
import { decodeHTMLAttribute } from 'entities/decode';
import { cssLinkRanges } from './css-links';
import { htmlLinkPlaces, type LinkPlace } from './html-links';
import type { PageText } from './page-text';
import { parseUrl } from './url';

/** A link of a page or stylesheet. Its range leaves out the fragment, which is never rewritten. */
export interface PageLink extends LinkPlace {
  written: string;
  /** Absolute, without a fragment. */
  url: string;
}

const SPACE = ' \t\n\f\r';
const SORT_QUERY = /^\?([CNMSD]=[A-Z]([;&][OFV]=\w)*|sort=\w+&order=\w+)$/;

export function kindOfType(type: string | undefined): 'html' | 'css' | undefined {
  if (type === 'text/html' || type === 'application/xhtml+xml') return 'html';
  return type === 'text/css' ? 'css' : undefined;
}

/** The http, https and ftp links of the document at `address`, in the order of its text. */
export function linksOf(text: PageText, kind: 'html' | 'css', address: string): PageLink[] {
  const places: LinkPlace[] =
    kind === 'html'
      ? htmlLinkPlaces(text.markup)
      : cssLinkRanges(text.markup).map((range) => ({
          ...range,
          role: 'part',
          inAttribute: false,
          inCss: true,
        }));
  const links = places.map((place) => readLink(text, place));
  const declared = links.find(({ role }) => role === 'base');
  const base = (declared && parseUrl(declared.written, address)?.href) ?? address;
  const isListing = kind === 'html' && /<title>\s*Index of /i.test(text.markup.slice(0, 1024));
  // Index pages repeat a few links thousands of times, with different fragments.
  const resolved = new Map<string, string | undefined>();
  for (const link of links) {
    const { written, role } = link;
    if (!written && (role !== 'link' || base === address)) continue;
    if (!resolved.has(written)) resolved.set(written, parseUrl(written, base)?.href);
    // A listing sorted another way is the same page.
    const isSorting = isListing && SORT_QUERY.test(written);
    link.url = role === 'base' ? base : isSorting ? address : (resolved.get(written) ?? '');
  }
  return links.filter(({ url }) => /^(https?|ftp):/.test(url));
}

/** Its `url` is still empty. */
function readLink(text: PageText, place: LinkPlace): PageLink {
  const { role, inAttribute, inCss, guards } = place;
  let { start, end } = place;
  while (start < end && SPACE.includes(text.markup.charAt(start))) start++;
  while (start < end && SPACE.includes(text.markup.charAt(end - 1))) end--;
  const fragment = text.markup.slice(start, end).search(inAttribute ? /(?<!&)#/ : /#/);
  if (fragment >= 0) end = start + fragment;
  let written = text.decode(start, end);
  if (inAttribute) written = decodeHTMLAttribute(written);
  if (inCss && written.includes('\\')) written = cssString.decode(`"${written}"`);
  return { start, end, role, inAttribute, inCss, guards, written: written.replace(/#.*/s, ''), url: '' };
}
