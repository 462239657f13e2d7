import { readerOf, readUpTo } from '../../../engine/reply';
import { kindOfFile, kindOfType, linksOf, textOf, type PageLink } from '../../../formats/web/page-links';
import { ADDRESS } from '../../../formats/web/script-links';
import { isSitemap, parseSitemap } from '../../../formats/web/sitemap';
import { readWebPage } from '../../../formats/web/web-page';
import { parseUrl } from '../../../formats/links/url';
import type { Bytes } from '../../../lib/bytes';
import { keyOf } from '../../../model/link';
import type { ReapOptions } from '../../../model/jobs/reap';
import type { Link, Role } from '../../../model/jobs/reap-address';
import { jointSign } from './actions';
import type { Frontier } from '../frontier';
import { companionsOf, isSearchIndex } from './generators';
import { inScope } from './scope';
import { takesVideos, videoLinksIn } from './videos';

/** The sitemap protocol's own limit, unpacked. */
export const MAX_SITEMAP_BYTES = 52_428_800;
const FEW_SITEMAPS = 10;
const MODULE = /<script[^<>]*\stype=["']?module/i;

/** A body that may name further addresses. */
export interface Document {
  /** Where it came from, after any redirects that the browser followed. */
  url: string;
  bytes: Bytes;
  type?: string;
  charset?: string;
}

export function mayHoldLinks(
  { purpose }: ReapOptions,
  { url, role }: Link,
  type: string | undefined,
): boolean {
  if (kindOfType(type) || role === 'sitemap' || role === 'robots') return true;
  if (/^(text|application)\/xml$/.test(type ?? '')) return true;
  if (purpose === 'mirror' && kindOfFile({ url, type }) === 'svg') return true;
  // A script that is only linked to is a file like any other.
  return (
    purpose === 'mirror' && role === 'part' && (kindOfFile({ url, type }) !== undefined || isSearchIndex(url))
  );
}

/** The addresses that a page, stylesheet, script or sitemap names, each once. */
export async function discover(document: Document, source: Link, frontier: Frontier): Promise<Link[]> {
  const { bytes, url, charset } = document;
  const kind = kindOfFile(document);
  const found = new Map<string, Link>();
  // A chain of imports belongs to its page, however long it is.
  const depth = source.depth + Number(kind === 'html' || source.role !== 'part');
  const add = (link: string, role: Role, { guessed, needsFile, action }: Partial<Link> = {}): void => {
    const key = /[@#]/.test(link) ? keyOf(link) : link;
    const id = `${role} ${key}`;
    const earlier = found.get(id);
    if (guessed && earlier) return;
    if (earlier && !earlier.needsFile) needsFile = undefined;
    if (earlier) action = jointSign(earlier.action, action);
    found.set(id, { url: key, role, depth, from: source.url, guessed, needsFile, action });
  };
  const isMirror = frontier.reap.options.purpose === 'mirror';
  // Many servers answer any unknown address with a page.
  if (source.role === 'robots' || (kind && source.role === 'sitemap')) return [];
  const text = kind && textOf(bytes, kind, charset);
  if (isMirror && (isSearchIndex(url) || (text && MODULE.test(text.markup))))
    frontier.note({ needsServer: true });
  for (const link of text ? linksOf(text, kind, url) : []) {
    if (link.inScript && !isMirror) continue;
    noteAlias(link, url, frontier);
    // A page without that map would import the address itself.
    const guessed = link.inScript && !link.name && frontier.reap.importAliases?.[link.url] ? true : undefined;
    const needsFile = link.needsFile || link.inCss || link.inScript;
    if (link.role === 'link' || link.role === 'part')
      add(link.url, link.role, { guessed, needsFile, action: link.action });
    else for (const guess of guessesFor(link, source, frontier)) add(guess, 'part', { guessed: true });
  }
  if (kind === 'html' && takesVideos(frontier.reap.options))
    for (const video of videoLinksIn(readWebPage(bytes, url, { charset }).html, url, source)) {
      found.delete(`link ${video.url}`);
      found.set(`part ${video.url}`, { ...video, role: 'part', depth, from: source.url });
    }
  if (kind === 'script' || isSearchIndex(url))
    for (const guess of companionsOf(url, text?.markup ?? new TextDecoder().decode(bytes)))
      add(guess, guess.endsWith('.html') ? 'link' : 'part', { guessed: true });
  else if (!kind && source.role !== 'part') {
    const { pages, sitemaps } = sitemapIn(new TextDecoder().decode(await unpacked(bytes)), source.role);
    // A sitemap lists a whole host, of which the reap may want one folder.
    const isInside = (link: string): boolean => inScope(frontier.reap, new URL(link));
    for (const page of pages.filter(isInside)) add(page, 'link');
    for (const sitemap of sitemaps.length > FEW_SITEMAPS ? sitemaps.filter(isInside) : sitemaps)
      add(sitemap, 'sitemap');
  }
  return [...found.values()];
}

/** An import map may put a file with a hash in its name in place of the address that modules import. */
function noteAlias({ role, name = '', url }: PageLink, page: string, frontier: Frontier): void {
  const { importAliases = {} } = frontier.reap;
  const alias = role === 'part' && ADDRESS.test(name) ? parseUrl(name, page)?.href : undefined;
  if (alias && alias !== url && importAliases[alias] !== url)
    frontier.note({ importAliases: { ...importAliases, [alias]: url } });
}

/** What a script's string may stand for. An import map's prefixes are noted for the modules that come after it. */
function guessesFor({ role, url, written, name = '' }: PageLink, source: Link, frontier: Frontier): string[] {
  const { importPrefixes = {} } = frontier.reap;
  if (role === 'prefix' && importPrefixes[name] !== url)
    frontier.note({ importPrefixes: { ...importPrefixes, [name]: url } });
  if (role === 'name')
    return Object.entries(importPrefixes).flatMap(([prefix, folder]) =>
      written.startsWith(prefix) ? (parseUrl(`./${written.slice(prefix.length)}`, folder)?.href ?? []) : [],
    );
  if (role !== 'guess') return [];
  // A script's fetch starts from its page, and a worker's from the script.
  const fromPage = source.role === 'part' && source.from ? parseUrl(written, source.from)?.href : undefined;
  return fromPage?.startsWith('http') ? [url, fromPage] : [url];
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
  const read = readerOf(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
  return (await readUpTo({ read: () => read().catch(() => undefined) }, MAX_SITEMAP_BYTES - 1)).bytes;
}
