// Folders on a web server: by WebDAV, which gives sizes, or else from the server's own index pages.
import type { Reply } from '../../engine/ports';
import { hasFileName } from '../../formats/files/file-types';
import type { WebPage } from '../../formats/web/web-page';
import type { Collection } from '../../model/jobs/listing';
import type { Send } from '../handler';
import { folderQuery, indexTree } from './index-page';
import { folderName } from './tree';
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
  if (!tree && page?.isListing) tree = await indexTree(page, send);
  // Where a query names the folder, it is another collection than the script's top folder.
  return tree && { id: url.replace(/\/?(\?.*)?$/, '/') + folderQuery(url), name: folderName(url), ...tree };
}

function mayBeDav({ status, url }: Reply, page: WebPage | undefined): boolean {
  const { protocol, pathname, search } = new URL(url);
  if (!protocol.startsWith('http') || search || hasFileName(pathname)) return false;
  return page ? /\/(web)?dav\b/i.test(pathname) : WITHOUT_INDEX.includes(status);
}
