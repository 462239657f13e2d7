import { isUnended } from '../../formats/web/markup';
import { readMultistatus } from '../../formats/web/multistatus';
import { parseUrl } from '../../formats/links/url';
import type { Send } from '../handler';
import { fetchText } from '../lookup';
import { childName, UNLISTED_REST, walkTree, type FolderItem, type Tree } from './tree';

const PROPFIND = {
  method: 'PROPFIND',
  body: '<?xml version="1.0" encoding="utf-8"?><propfind xmlns="DAV:"><prop><resourcetype/><getcontentlength/></prop></propfind>',
};

/** Undefined for anything but a WebDAV folder. With a `depth` of 0, its entries are not asked for. */
export async function davEntries(
  folder: string,
  send: Send,
  depth: 0 | 1 = 1,
): Promise<FolderItem[] | undefined> {
  const headers = { depth: String(depth), 'content-type': 'application/xml; charset=utf-8' };
  const { text, reply } = await fetchText((request) => send({ ...request, ...PROPFIND }), folder, headers);
  if (reply.status !== 207) return undefined;
  // Behind a proxy, a server writes its own host and root. The folder has the shortest path, so it is the measure.
  const [own, ...others] = readMultistatus(text)
    .flatMap(({ href, ...rest }) =>
      parseUrl(href, reply.url) ? { ...rest, url: new URL(href, reply.url) } : [],
    )
    .toSorted(
      (a, b) =>
        a.url.pathname.split('/').filter(Boolean).length - b.url.pathname.split('/').filter(Boolean).length,
    );
  if (!own?.isFolder) return undefined;
  const base = reply.url.replace(/\/?(\?.*)?$/, '/');
  const entries = others.flatMap(({ url, isFolder, size }) => {
    const name = childName(own.url.href, url.href);
    const segment = url.pathname.split('/').findLast(Boolean);
    return name ? { name, url: `${base}${segment}${isFolder ? '/' : ''}`, isFolder, size } : [];
  });
  // The last entry may have been cut before it said that it is a folder.
  return isUnended(text, 'xml') ? [...entries.slice(0, -1), UNLISTED_REST] : entries;
}

/** Undefined where the server does not answer as WebDAV does for a folder. Servers refuse an infinite depth. */
export async function davTree(folder: string, send: Send): Promise<Tree | undefined> {
  const top = await davEntries(folder, send).catch(() => undefined);
  return top && walkTree(top, (url) => davEntries(url, send));
}
