// Folders on a web server: by WebDAV, which gives sizes, or else from the server's own index pages.
import type { Reply } from '../../engine/ports';
import { hasFileName } from '../../formats/file-types';
import { readWebPage, type WebPage } from '../../formats/web-page';
import { sameOrigin } from '../../model/link';
import type { Collection } from '../../model/listing';
import type { Send } from '../handler';
import { fetchText } from '../lookup';
import { childName, folderName, walkTree, type Entry } from './tree';
import { davEntries, davTree } from './webdav';

/** WebDAV leaves a folder's answer to GET open, and servers differ. */
const WITHOUT_INDEX = [403, 404, 405, 501];

export async function isFolder(reply: Reply, page: WebPage | undefined, send: Send): Promise<boolean> {
  if (page?.isListing) return true;
  return mayBeDav(reply, page) && Boolean(await davEntries(reply.url, send, 0).catch(() => undefined));
}

/** Undefined where the reply did not come from a folder. */
export async function listFolder(
  reply: Reply,
  page: WebPage | undefined,
  send: Send,
): Promise<Collection | undefined> {
  const url = page?.url ?? reply.url;
  let tree = page?.isListing || mayBeDav(reply, page) ? await davTree(url, send) : undefined;
  if (!tree && page?.isListing)
    tree = await walkTree(entriesOf(page), async (folder) => {
      const { text, reply } = await fetchText(send, folder);
      const below = readWebPage(new TextEncoder().encode(text), reply.url, { charset: 'utf-8' });
      return below.isListing ? entriesOf(below) : undefined;
    });
  return tree && { id: url.replace(/\/?(\?.*)?$/, '/'), name: folderName(url), ...tree };
}

function mayBeDav({ status, url }: Reply, page: WebPage | undefined): boolean {
  const { protocol, pathname, search } = new URL(url);
  if (!protocol.startsWith('http') || search || hasFileName(pathname)) return false;
  return page ? /\/(web)?dav\b/i.test(pathname) : WITHOUT_INDEX.includes(status);
}

/** What lies directly in the folder. That leaves out its parent, its icons and its links to sort by. */
function entriesOf(listing: WebPage): Entry[] {
  const entries = new Map<string, Entry>();
  for (const { url, embedded } of listing.links()) {
    const name =
      !embedded && sameOrigin(url, listing.url) && !url.includes('?') && childName(listing.url, url);
    if (name) entries.set(name, { name, url, isFolder: url.endsWith('/') });
  }
  return [...entries.values()];
}
