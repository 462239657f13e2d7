import { kindOfType, linksOf } from '../formats/page-links';
import { encodingOf, PageText } from '../formats/page-text';
import { isSitemap, parseSitemap } from '../formats/sitemap';
import { joinBytes, type Bytes } from '../model/bytes';
import { keyOf } from '../model/link';
import type { Address, Reap, Role } from '../model/reap';
import { inScope } from './scope';

/** The sitemap protocol's own limit, unpacked. */
export const MAX_SITEMAP_BYTES = 52_428_800;
const FEW_SITEMAPS = 10;

/** A body that may name further addresses. */
export interface Document {
  /** Where it came from, after any redirects that the browser followed. */
  url: string;
  bytes: Bytes;
  type?: string;
  charset?: string;
}

export function mayHoldLinks(role: Role, type: string | undefined): boolean {
  return (
    Boolean(kindOfType(type)) ||
    role === 'sitemap' ||
    role === 'robots' ||
    /^(text|application)\/xml$/.test(type ?? '')
  );
}

/** The addresses that a page, stylesheet or sitemap names, each once. */
export async function addressesIn(document: Document, source: Address, reap: Reap): Promise<Address[]> {
  const { bytes, url, type, charset } = document;
  const found = new Map<string, Address>();
  const add = (link: string, role: Role): void => {
    const key = /[@#]/.test(link) ? keyOf(link) : link;
    if (!found.has(`${role} ${key}`))
      found.set(`${role} ${key}`, {
        reap: source.reap,
        url: key,
        role,
        depth: source.depth + 1,
        from: source.url,
      });
  };
  const kind = kindOfType(type);
  if (kind) {
    // Many servers answer any unknown address with a page.
    if (source.role === 'sitemap' || source.role === 'robots') return [];
    for (const link of linksOf(new PageText(bytes, encodingOf(bytes, kind, charset)), kind, url))
      if (link.role === 'link' || link.role === 'part') add(link.url, link.role);
  } else {
    const { pages, sitemaps } = sitemapIn(new TextDecoder().decode(await unpacked(bytes)), source.role);
    // A sitemap lists a whole host, of which the reap may want one folder.
    const isInside = (link: string): boolean => inScope(reap, new URL(link));
    for (const page of pages.filter(isInside)) add(page, 'link');
    for (const sitemap of sitemaps.length > FEW_SITEMAPS ? sitemaps.filter(isInside) : sitemaps)
      add(sitemap, 'sitemap');
  }
  return [...found.values()];
}

function sitemapIn(text: string, role: Role): ReturnType<typeof parseSitemap> {
  if (isSitemap(text)) return parseSitemap(text);
  // A sitemap may also be a plain list.
  const lines = role === 'sitemap' ? (text.match(/^https?:\/\/\S+/gm) ?? []) : [];
  return { pages: lines.filter((line) => URL.canParse(line)).map(keyOf), sitemaps: [] };
}

/** As much of a gzip file as is sound and within the limit; any other file as it is. */
async function unpacked(bytes: Bytes): Promise<Bytes> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  const parts: Bytes[] = [];
  for (let size = 0; size < MAX_SITEMAP_BYTES;) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (!value) break;
    parts.push(value);
    size += value.length;
  }
  return joinBytes(parts);
}
