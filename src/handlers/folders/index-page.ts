// Reads a web server's own index pages. Servers differ in how a link shows that it leads to a folder.
import { isUnended } from '../../formats/web/markup';
import { readWebPage, type WebPage } from '../../formats/web/web-page';
import { sameOrigin } from '../../model/link';
import type { Send } from '../handler';
import { fetchText } from '../lookup';
import { childName, folderName, UNLISTED_REST, walkTree, type FolderItem, type Tree } from './tree';

/** Parameters that give the same folder in another order or form. */
const VIEW = /^([A-Z]|sort\w*|order\w*|layout|view|limit|lang|format|raw|download|archive|zip|tar\w*)$/;
const FOLDER_KEY = /^([bdfp]|dir\w*|folder|path|prefix|subdir)$/;
/** A folder of extensionless files is taken for that once this many of them have been no folder. */
const MOST_TRIED = 16;

export async function indexTree(top: WebPage, send: Send): Promise<Tree> {
  const known = new Set([top.url]);

  /** Undefined for a page that only repeats an earlier one, as when the server ignores the query. */
  async function newEntriesOf(page: WebPage): Promise<FolderItem[] | undefined> {
    const all = entriesOf(page);
    const entries = page.url.includes('?') ? all.filter(({ url }) => !known.has(url)) : all;
    for (const { url } of entries) known.add(url);
    const isRepeat = entries.length === 0 && all.some(({ isFolder, leftOut }) => !isFolder && !leftOut);
    if (isRepeat) return undefined;
    const listed = await withUnmarkedFolders(entries, send);
    return isUnended(page.html, 'html') ? [...listed, UNLISTED_REST] : listed;
  }

  return walkTree((await newEntriesOf(top)) ?? [], async (folder) => {
    const page = await indexAt(folder, send);
    return page && newEntriesOf(page);
  });
}

/** The part of a link's query that may say which folder is meant, with its `?`. */
export function folderQuery(url: string): string {
  const asked = [...new URL(url).searchParams].filter(([key, value]) => value && FOLDER_KEY.test(key));
  return asked.length > 0 ? `?${new URLSearchParams(asked)}` : '';
}

async function indexAt(url: string, send: Send): Promise<WebPage | undefined> {
  const { text, reply } = await fetchText(send, url);
  const read = (at: string): WebPage => readWebPage(new TextEncoder().encode(text), at, { charset: 'utf-8' });
  const page = read(reply.url);
  // A page counts as an index only under a closing slash, which some servers do without.
  const isIndex = page.isListing || read(reply.url.replace(/\/?(\?|$)/, '/$1')).isListing;
  // A refused folder may redirect to its parent's index.
  return isIndex && !childName(reply.url, url) ? page : undefined;
}

/** What lies directly in the folder. That leaves out its parent, its icons and its links to sort by. */
function entriesOf(listing: WebPage): FolderItem[] {
  const here = new URL(listing.url);
  const slashAfter = new Set(Array.from(listing.html.matchAll(/>([^<>]+)<\/a>\//gi), ([, text]) => text));
  const entries = new Map<string, FolderItem>();
  for (const { url, embedded, text = '' } of listing.links()) {
    if (embedded || !sameOrigin(url, listing.url) || url === listing.url) continue;
    const link = new URL(url);
    const isMarked = text.trim().endsWith('/') || slashAfter.has(text);
    const words = text.trim().replace(/\/$/, '');
    const entry = link.search
      ? link.pathname === here.pathname && queryEntry(here, link, words, isMarked)
      : pathEntry(listing.url, url, words, isMarked);
    if (entry && !entries.get(entry.name)?.isFolder) entries.set(entry.name, entry);
  }
  return [...entries.values()];
}

function pathEntry(folder: string, url: string, words: string, isMarked: boolean): FolderItem | undefined {
  // Under a query, the page's own path does not say where its files are.
  const isNamed = folder.includes('?') && !url.endsWith('/') && folderName(url) === words;
  const name = isNamed ? words : childName(folder, url);
  return name ? { name, url, isFolder: isMarked || url.endsWith('/') } : undefined;
}

/** A script's link to itself. It names an entry where its words are the end of a value, as in `?dir=a/b` for `b`. */
function queryEntry(
  here: URL,
  { href: url, searchParams }: URL,
  name: string,
  isMarked: boolean,
): FolderItem | undefined {
  const isAbove = (key: string, value: string): boolean =>
    `${here.searchParams.get(key) ?? ''}/`.startsWith(value.replace(/\/?$/, '/'));
  const asked = [...searchParams].filter(
    ([key, value]) => /[^./]/.test(value) && !VIEW.test(key) && !isAbove(key, value),
  );
  if (asked.length === 0 || /^(\.*|.*\bparent\b.*|up|back|home)$/i.test(name)) return undefined;
  const isNamed = asked.some(([key, value]) => key !== 'page' && value.split('/').findLast(Boolean) === name);
  if (isNamed) return { name, url, isFolder: isMarked || !looksLikeFile(name) };
  return {
    name,
    url,
    isFolder: false,
    leftOut: 'it may be a folder, or more of this one',
    mayContinue: true,
  };
}

/** `v1.2` is more likely a folder. */
const looksLikeFile = (name: string): boolean => /\.\d*[a-z]\w*$/i.test(name);

/** Where a page marks no folder as one, asks the server about the names that could be. */
async function withUnmarkedFolders(entries: FolderItem[], send: Send): Promise<FolderItem[]> {
  if (entries.some(({ isFolder }) => isFolder)) return entries;
  const unclear = entries.filter(({ name, leftOut }) => !leftOut && !looksLikeFile(name));
  const found = new Map<FolderItem, Partial<FolderItem>>();
  for (const [tried, entry] of unclear.entries()) {
    if (tried === MOST_TRIED && found.size === 0) break;
    const isFolder = await leadsToFolder(entry.url, send).catch(() => undefined);
    if (isFolder) found.set(entry, { isFolder });
    else if (isFolder === undefined)
      found.set(entry, { leftOut: 'it may be a folder, and could not be opened' });
  }
  return entries.map((entry) => ({ ...entry, ...found.get(entry) }));
}

/** Undefined where the server will not say. */
async function leadsToFolder(url: string, send: Send): Promise<boolean | undefined> {
  const connection = new AbortController();
  const head = await send({ url, method: 'HEAD', signal: connection.signal }).finally(() =>
    connection.abort(),
  );
  if (new URL(head.url).pathname.endsWith('/') && head.url !== url) return true;
  if (head.status >= 400) return [404, 405, 501].includes(head.status) ? false : undefined;
  return /html/.test(head.header('content-type') ?? '') && (await indexAt(url, send)) !== undefined;
}
