import * as v from 'valibot';
import { percentDecoded } from '../../formats/percent';
import { ruleFor } from '../../model/settings';
import type { Handler } from '../handler';
import { fetchJson, listedChecksum } from '../lookup';
import { isOnSite } from '../url-path';

const RELEASE_PAGE = /^\/(?<owner>[^/]+)\/(?<repo>[^/]+)\/releases(?:\/latest|\/tag\/(?<tag>.+?))?\/?$/;

const Release = v.object({
  tag_name: v.string(),
  html_url: v.pipe(v.string(), v.url()),
  assets: v.array(
    v.object({
      name: v.string(),
      size: v.number(),
      digest: v.nullish(v.string()),
      url: v.pipe(v.string(), v.url()),
      browser_download_url: v.pipe(v.string(), v.url()),
    }),
  ),
});

export const gitHub: Handler = {
  name: 'GitHub',
  schemes: ['http', 'https'],
  matches: (url, { endpoints }) =>
    RELEASE_PAGE.test(url.pathname) && isOnSite(url, 'github.com', endpoints.gitHub),

  async expand(url, { send, settings }) {
    const { owner, repo, tag } = RELEASE_PAGE.exec(url.pathname)?.groups ?? {};
    const which = tag ? `tags/${encodeURIComponent(percentDecoded(tag))}` : 'latest';
    const api = `${settings.endpoints.gitHub}/repos/${owner}/${repo}/releases/${which}`;
    const { value: release } = await fetchJson(send, api, Release);
    // Only the API takes a token, which the assets of a private repository need.
    const viaApi = ruleFor(settings, api)?.login !== undefined;
    return {
      id: release.html_url,
      name: `${repo} ${release.tag_name}`,
      files: release.assets.map((asset) => ({
        ...(viaApi
          ? { url: asset.url, headers: { accept: 'application/octet-stream' } }
          : { url: asset.browser_download_url }),
        path: asset.name,
        size: asset.size,
        checksum: listedChecksum(asset.digest),
      })),
    };
  },
};
