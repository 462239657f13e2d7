import * as v from 'valibot';
import type { Handler } from '../handler';
import { fetchJson, listedChecksum } from '../lookup';
import { encodePath, isOnSite } from '../url-path';

const RECORD_PAGE = /^\/(?:records?\/|(?:doi\/)?10\.5281\/zenodo\.)(\d+)\/?$/i;

const ZenodoRecord = v.object({
  id: v.union([v.number(), v.string()]),
  metadata: v.object({ title: v.string() }),
  files: v.optional(v.array(v.object({ key: v.string(), size: v.number(), checksum: v.string() })), []),
});

export const zenodo: Handler = {
  name: 'Zenodo',
  schemes: ['http', 'https'],
  matches: (url, { endpoints }) =>
    /^(dx\.)?doi\.org$/.test(url.host)
      ? /^\/10\.5281\/zenodo\.\d+$/i.test(url.pathname)
      : RECORD_PAGE.test(url.pathname) && isOnSite(url, 'zenodo.org', endpoints.zenodo),

  async expand(url, { send, settings }) {
    const site = settings.endpoints.zenodo;
    const asked = RECORD_PAGE.exec(url.pathname)?.[1];
    // A secret link's token opens a restricted record, and each of its files.
    const token = url.searchParams.get('token');
    const query = token ? `?${new URLSearchParams({ token })}` : '';
    // The number of a record's "all versions" DOI redirects to its latest version, which has its own.
    const { value: record } = await fetchJson(send, `${site}/api/records/${asked}${query}`, ZenodoRecord);
    return {
      id: `${site}/records/${record.id}`,
      name: record.metadata.title,
      files: record.files.map(({ key, size, checksum }) => ({
        url: `${site}/api/records/${record.id}/files/${encodePath(key)}/content${query}`,
        path: key,
        size,
        checksum: listedChecksum(checksum),
      })),
    };
  },
};
