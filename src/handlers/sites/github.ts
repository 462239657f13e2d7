import * as v from 'valibot';
import { readUpTo } from '../../engine/reply';
import { percentDecoded } from '../../formats/links/percent';
import { hostOf } from '../../model/link';
import { ProblemError, problemOf } from '../../model/problem';
import { ruleFor } from '../../model/settings';
import type { Handler } from '../handler';
import { fetchJson, listedChecksum } from '../lookup';
import type { Share } from '../pages/share';
import { isOnSite } from '../url-path';

const RELEASE_PAGE = /^\/(?<owner>[^/]+)\/(?<repo>[^/]+)\/releases(?:\/latest|\/tag\/(?<tag>.+?))?\/?$/;

const FILE_PAGE = /^(\/[^/]+\/[^/]+)\/blob(\/[^/]+\/.+)$/;

/** `/raw/` redirects to the file's bytes, also for Git LFS, where raw.githubusercontent.com gives only a pointer. */
export const gitHubFiles: Share = {
  hosts: /^(www\.)?github\.com$/,
  fileLink({ origin, pathname }) {
    const [, repo, rest] = FILE_PAGE.exec(pathname) ?? [];
    return rest ? new URL(`${origin}${repo}/raw${rest}`) : undefined;
  },
};

/** Only the relay can read github.com. A page may read the hosts that it redirects to, so those come next. */
export const gitHubFile: Handler = {
  name: 'GitHub',
  schemes: ['https'],
  matches: ({ host, pathname }) => host === 'github.com' && FILE_PAGE.test(pathname),

  async request(request, { send }) {
    if (request.followsPages === undefined) return send(request);
    const page = new URL(request.url);
    try {
      return await send({ ...request, url: String(gitHubFiles.fileLink(page)) });
    } catch (error) {
      if (problemOf(error).kind !== 'unreadable') throw error;
    }
    const path = page.pathname.replace(FILE_PAGE, '$1$2');
    const raw = { ...request, url: `https://raw.githubusercontent.com${path}`, headers: {} };
    const { bytes } = await readUpTo(await send({ ...raw, range: { start: 0, end: 100 } }), 100);
    const isPointer = new TextDecoder().decode(bytes).startsWith('version https://git-lfs.');
    return send(isPointer ? { ...raw, url: `https://media.githubusercontent.com/media${path}` } : raw);
  },
};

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
    const api = `${settings.endpoints.gitHub}/repos/${owner}/${repo}/releases`;
    const which = tag ? `tags/${encodeURIComponent(percentDecoded(tag))}` : 'latest';
    let release = await unlessMissing(fetchJson(send, `${api}/${which}`, Release));
    // `latest` leaves out pre-releases, and a project may have no others.
    if (!release && !tag)
      [release] = (await unlessMissing(fetchJson(send, `${api}?per_page=1`, v.array(Release)))) ?? [];
    if (!release) throw new ProblemError({ kind: 'no-release', name: `${owner}/${repo}`, host: hostOf(api) });
    // Only the API takes a token, which the assets of a private repository need.
    const viaApi = ruleFor(settings, api)?.login !== undefined;
    return {
      id: release.html_url,
      name: `${owner}/${repo} ${release.tag_name}`,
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

async function unlessMissing<Value>(answer: Promise<{ value: Value }>): Promise<Value | undefined> {
  try {
    return (await answer).value;
  } catch (error) {
    if (problemOf(error).kind !== 'not-found') throw error;
    return undefined;
  }
}
