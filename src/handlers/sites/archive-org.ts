import * as v from 'valibot';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Handler } from '../handler';
import { fetchJson, listedChecksum } from '../lookup';
import { encodePath, isOnSite } from '../url-path';

/** Below `/details/ID` are the viewer's pages; below `/download/ID` are the files themselves. */
const ITEM_PAGE = /^\/(?:details\/([\w.-]+)(?:\/.*)?|download\/([\w.-]+)\/?)$/;

const Text = v.optional(v.string());
const Item = v.object({
  d1: Text,
  d2: Text,
  dir: Text,
  is_dark: v.optional(v.boolean()),
  error: Text,
  files: v.optional(
    v.array(v.object({ name: v.string(), size: Text, md5: Text, sha1: Text, private: Text })),
  ),
});

export const archiveOrg: Handler = {
  name: 'Internet Archive',
  schemes: ['http', 'https'],
  matches: (url, { endpoints }) =>
    ITEM_PAGE.test(url.pathname) && isOnSite(url, 'archive.org', endpoints.archiveOrg),

  async expand(url, { send, settings }) {
    const site = settings.endpoints.archiveOrg;
    const id = ITEM_PAGE.exec(url.pathname)?.slice(1).find(Boolean) ?? '';
    const { d1, d2, dir, files, is_dark, error } = (await fetchJson(send, `${site}/metadata/${id}`, Item))
      .value;
    if (is_dark) throw new ProblemError({ kind: 'withdrawn', host: hostOf(site) });
    if (error) throw new ProblemError({ kind: 'host-says', host: hostOf(site), text: error.slice(0, 200) });
    // An item that does not exist is answered with 200 and `{}`.
    if (!files) throw new ProblemError({ kind: 'not-found', host: hostOf(site) });
    const servers = dir ? [d1, d2].filter(Boolean) : [];
    return {
      id: `${site}/details/${id}`,
      name: id,
      files: files
        .filter((file) => file.private !== 'true')
        .map(({ name, size, md5, sha1 }) => ({
          url: `${site}/download/${id}/${encodePath(name)}`,
          path: name,
          mirrors: servers.map((server) => `${new URL(site).protocol}//${server}${dir}/${encodePath(name)}`),
          // The list of files and the torrent are rewritten after the list is made, so their entries may be stale.
          ...(![`${id}_files.xml`, `${id}_archive.torrent`].includes(name) && {
            size: size ? Number(size) : undefined,
            checksum: listedChecksum(`sha1:${sha1}`) ?? listedChecksum(`md5:${md5}`),
          }),
        })),
      leftOut: files
        .filter((file) => file.private === 'true')
        .map(({ name }) => ({ path: name, reason: 'the Archive restricts it' })),
    };
  },
};
