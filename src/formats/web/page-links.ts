import { string as cssString } from 'css-tree/utils';
import { decodeHTMLAttribute } from 'entities/decode';
import type { Bytes } from '../../lib/bytes';
import { cssLinkRanges } from './css-links';
import { htmlLinkPlaces, placeInScript, type ReadText, type LinkPlace } from './html-links';
import { encodingOf, PageText } from './page-text';
import { scriptLinks, webManifestLinks } from './script-links';
import { parseUrl } from '../links/url';

/** A link of a page or stylesheet. Its range leaves out the fragment, which is never rewritten. */
export interface PageLink extends LinkPlace {
  written: string;
  /** Absolute, without a fragment. */
  url: string;
}

const SPACE = ' \t\n\f\r';
const SORT_QUERY = /^\?([CNMSD]=[A-Z]([;&][OFV]=\w)*|sort=\w+&order=\w+)$/;
const CADDY_QUERY = /^\?((sort|order|layout|limit|offset)=\w*&?)+$/;

export type DocumentKind = 'html' | 'css' | 'svg' | 'script' | 'manifest';

const PLACES: Record<DocumentKind, (markup: string, read: ReadText) => LinkPlace[]> = {
  html: htmlLinkPlaces,
  svg: htmlLinkPlaces,
  css: (css) =>
    cssLinkRanges(css).map((range) => ({ ...range, role: 'part', inAttribute: false, inCss: true })),
  script: (script) => scriptLinks(script).map((link) => placeInScript(link)),
  manifest: (json) => webManifestLinks(json).map((link) => placeInScript(link)),
};

export function kindOfType(type: string | undefined): 'html' | 'css' | undefined {
  if (type === 'text/html' || type === 'application/xhtml+xml') return 'html';
  return type === 'text/css' ? 'css' : undefined;
}

/** How a file's links are written, if it can have any. Servers often give scripts and manifests no proper type. */
export function kindOfFile({ url, type = '' }: { url: string; type?: string }): DocumentKind | undefined {
  const kind = kindOfType(type);
  if (kind) return kind;
  if (type === 'image/svg+xml') return 'svg';
  if (/(java|ecma)script$/.test(type) || /^[^?]*\.m?js(\?|$)/.test(url)) return 'script';
  const isManifest =
    type === 'application/manifest+json' || /(\.webmanifest|manifest[\w.-]{0,64}\.json)(\?|$)/.test(url);
  return isManifest ? 'manifest' : undefined;
}

export function textOf(bytes: Bytes, kind: DocumentKind, charset?: string): PageText {
  return new PageText(bytes, kind === 'html' || kind === 'css' ? encodingOf(bytes, kind, charset) : 'UTF-8');
}

/** The http, https and ftp links of the document at `address`, in the order of its text. */
export function linksOf(text: PageText, kind: DocumentKind, address: string): PageLink[] {
  const links = PLACES[kind](text.markup, (start, end) => text.read(start, end)).map((place) =>
    readLink(text, place),
  );
  const declared = links.find(({ role }) => role === 'base');
  const base = (declared && parseUrl(declared.written, address)?.href) ?? address;
  const isListing = kind === 'html' && /<title>\s*Index of /i.test(text.markup.slice(0, 1024));
  // Caddy's listing has no title to know it by, but an order that only it offers.
  const isCaddy = kind === 'html' && text.markup.includes('sort=namedirfirst');
  // Index pages repeat a few links thousands of times, with different fragments.
  const resolved = new Map<string, string | undefined>();
  for (const link of links) {
    const { written, role } = link;
    if (!written && (role !== 'link' || base === address)) continue;
    if (!resolved.has(written)) resolved.set(written, parseUrl(written, base)?.href);
    // A listing sorted another way is the same page.
    const isSorting = (isListing && SORT_QUERY.test(written)) || (isCaddy && CADDY_QUERY.test(written));
    link.url = role === 'base' ? base : isSorting ? address : (resolved.get(written) ?? '');
  }
  return links.filter(({ url }) => /^(https?|ftp):/.test(url));
}

/** Its `url` is still empty. */
function readLink(text: PageText, place: LinkPlace): PageLink {
  const { inAttribute, inCss, inScript } = place;
  let { start, end } = place;
  while (start < end && SPACE.includes(text.markup.charAt(start))) start++;
  while (start < end && SPACE.includes(text.markup.charAt(end - 1))) end--;
  const fragment = text.markup.slice(start, end).search(inAttribute ? /(?<!&)#/ : /#/);
  if (fragment >= 0) end = start + fragment;
  let written = text.decode(start, end);
  if (inAttribute) written = decodeHTMLAttribute(written);
  if (inCss && written.includes('\\')) written = cssString.decode(`"${written}"`);
  if (inScript) written = written.replaceAll('\\/', '/');
  return { ...place, start, end, written: written.replace(/#.*/s, ''), url: '' };
}
