import * as v from 'valibot';
import { problemOf } from '../../model/problem';
import type { FolderEntry } from '../../model/net/relay';
import { folderName, walkTree, type FolderItem } from '../folders/tree';
import type { Handler, Send } from '../handler';
import { fetchJson } from '../lookup';

const Folder: v.GenericSchema<FolderEntry[]> = v.array(
  v.object({
    name: v.string(),
    segment: v.optional(v.string()),
    type: v.picklist(['file', 'folder', 'link']),
    size: v.number(),
  }),
);

/** The relay speaks FTP and answers as an HTTP server would. */
export const ftp: Handler = {
  name: 'FTP',
  schemes: ['ftp', 'ftps'],
  request: (request, { send }) => send(request),
  // A name without a dot may be a folder whose closing slash was left out.
  expands: (url) => !/\.[^/]*$/.test(url.pathname),

  async expand(url, { send }) {
    const id = `${url.protocol}//${url.host}${url.pathname.replace(/\/?$/, '/')}`;
    const top = await entriesOf(id, send).catch((error: unknown) => {
      if (url.pathname.endsWith('/') || !['forbidden', 'not-found'].includes(problemOf(error).kind))
        throw error;
    });
    if (!top) return { file: { url: url.href } };
    // Many servers allow a client few connections.
    const tree = await walkTree(top, (folder) => entriesOf(folder, send), {
      atOnce: 1,
      mostFolders: Infinity,
    });
    return { id, name: folderName(id), ...tree };
  },
};

async function entriesOf(folder: string, send: Send): Promise<FolderItem[]> {
  const { value } = await fetchJson(send, folder, Folder);
  return value
    .filter(({ name }) => !/^\.{0,2}$|\//.test(name))
    .map(({ name, segment = encodeURIComponent(name), type, size }) => ({
      name,
      url: folder + segment + (type === 'folder' ? '/' : ''),
      isFolder: type === 'folder',
      size: size || undefined,
      leftOut: type === 'link' ? 'a symbolic link' : undefined,
    }));
}
