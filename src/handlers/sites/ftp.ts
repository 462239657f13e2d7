import * as v from 'valibot';
import { checkCount } from '../../formats/link-set';
import { percentDecoded } from '../../formats/percent';
import type { Collection } from '../../model/listing';
import { problemOf } from '../../model/problem';
import type { FolderEntry } from '../../model/relay';
import type { Handler } from '../handler';
import { fetchJson } from '../lookup';
import { lastSegment } from '../url-path';

const Folder: v.GenericSchema<FolderEntry[]> = v.array(
  v.object({
    name: v.string(),
    segment: v.optional(v.string()),
    type: v.picklist(['file', 'folder', 'link']),
    size: v.number(),
  }),
);

/** Some servers show a link to a parent as a folder, which never ends. */
const MAX_DEPTH = 32;

/** The relay speaks FTP and answers as an HTTP server would. */
export const ftp: Handler = {
  name: 'FTP',
  schemes: ['ftp', 'ftps'],
  request: (request, { send }) => send(request),
  // A name without a dot may be a folder whose closing slash was left out.
  expands: (url) => !/\.[^/]*$/.test(url.pathname),

  async expand(url, { send }) {
    const id = `${url.protocol}//${url.host}${url.pathname.replace(/\/?$/, '/')}`;
    const name = percentDecoded(lastSegment(url.pathname)) || url.hostname;
    const { files, leftOut }: Required<Pick<Collection, 'files' | 'leftOut'>> = { files: [], leftOut: [] };
    const folders = [{ folder: '', address: id }];
    for (const { folder, address } of folders) {
      const listing = await fetchJson(send, address, Folder).catch((error: unknown) => {
        if (!isClosedFolder(error) || (!folder && url.pathname.endsWith('/'))) throw error;
      });
      if (!listing && !folder) return { file: { url: url.href } };
      if (!listing) leftOut.push({ path: folder, reason: 'the server does not open this folder' });
      for (const { name, segment = encodeURIComponent(name), type, size } of listing?.value ?? []) {
        const path = folder + name;
        if (/^\.{0,2}$|\//.test(name)) continue;
        if (type === 'file') files.push({ url: address + segment, path, size: size || undefined });
        else if (type === 'link') leftOut.push({ path, reason: 'a symbolic link' });
        else if (path.split('/').length > MAX_DEPTH) leftOut.push({ path, reason: 'nested too deep' });
        else folders.push({ folder: `${path}/`, address: `${address}${segment}/` });
      }
      checkCount(files.length + folders.length - 1);
    }
    return { id, name, files, leftOut };
  },
};

function isClosedFolder(error: unknown): boolean {
  return ['forbidden', 'not-found'].includes(problemOf(error).kind);
}
