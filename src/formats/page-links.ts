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
  return links.flatMap((link) => {
    const { written, role } = link;
    if (!written && (role !== 'link' || base === address)) return [];
    if (!resolved.has(written)) resolved.set(written, parseUrl(written, base)?.href);
    const url = role === 'base' ? base : resolved.get(written);
    if (!url || !/^(https?|ftp):/.test(url)) return [];
    // A listing sorted another way is the same page.
    return { ...link, url: isListing && SORT_QUERY.test(written) ? address : url };
  });
}

function readLink(text: PageText, place: LinkPlace): Omit<PageLink, 'url'> {
  let { start, end } = place;
  while (start < end && SPACE.includes(text.markup.charAt(start))) start++;
  while (start < end && SPACE.includes(text.markup.charAt(end - 1))) end--;
  const fragment = text.markup.slice(start, end).search(place.inAttribute ? /(?<!&)#/ : /#/);
  if (fragment >= 0) end = start + fragment;
  let written = text.decode(start, end);
  if (place.inAttribute) written = decodeHTMLAttribute(written);
  if (place.inCss && written.includes('\\')) written = cssString.decode(`"${written}"`);
  return { ...place, start, end, written: written.replace(/#.*/s, '') };
}
