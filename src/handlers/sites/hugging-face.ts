import LinkHeader from 'http-link-header';
import * as v from 'valibot';
import { checkCount } from '../../formats/link-set';
import { percentDecoded } from '../../formats/percent';
import { hostOf } from '../../model/link';
import type { ListedFile, Listing } from '../../model/listing';
import { ProblemError, type Problem } from '../../model/problem';
import type { Handler, Send } from '../handler';
import { fetchJson, listedChecksum } from '../lookup';
import { encodePath, lastSegment } from '../url-path';

interface Place {
  type: string;
  repo: string;
  revision: string;
  path: string;
  /** The part of a web address that says how the path is shown. */
  view?: string;
}

interface Hub {
  endpoint: string;
  send: Send;
  ask: typeof fetchJson;
}

const TYPE = '(?:(?<type>models|datasets|spaces)/)?';
const REVISION = String.raw`(?<revision>refs/pr/\d+|refs/convert/[\w.-]+|[^/]+)`;
const URI = new RegExp(`^hf://${TYPE}(?<repo>[^/@]+(?:/[^/@]+)?)(?:@${REVISION})?(?:/(?<path>.*))?$`);
const PAGE = new RegExp(
  `^/${TYPE}(?<repo>[^/]+(?:/[^/]+)??)(?:/(?<view>tree|blob|resolve)/${REVISION}(?:/(?<path>.*))?)?/?$`,
);
const SITE = /^https?:\/\/(www\.)?(huggingface|hf)\.co(?=\/)/;
const NOT_A_REPO =
  /^\/((api|docs|blog|papers|collections|settings|front|avatars)(\/|$)|[^/]+\.(txt|xml|ico)$)/;
const SHARE_MS = 20_000;
/** How a mirror answers that serves the files and no lists. Any other failure must not cost a file its checksum. */
const WITHOUT_LISTS: Problem['kind'][] = ['not-found', 'refused', 'forbidden', 'unreadable'];

const Revision = v.object({ sha: v.pipe(v.string(), v.hexadecimal()) });
const Tree = v.array(
  v.object({
    type: v.string(),
    path: v.string(),
    size: v.optional(v.number()),
    oid: v.optional(v.string()),
    lfs: v.nullish(v.object({ oid: v.string() })),
  }),
);

export function createHuggingFace(): Handler {
  const recent = new Map<string, Promise<unknown>>();

  /** Links to many files of one folder share their look-ups, which the Hub allows only a few hundred of. */
  const fetchShared: typeof fetchJson = (send, url, shape) => {
    if (!recent.has(url)) {
      const forget = (): unknown => recent.delete(url);
      const answer = fetchJson(send, url, shape);
      recent.set(url, answer);
      answer.then(() => setTimeout(forget, SHARE_MS), forget);
    }
    return recent.get(url) as ReturnType<typeof fetchJson<typeof shape>>;
  };

  return {
    name: 'Hugging Face',
    schemes: ['hf', 'http', 'https'],
    matches: (url, { endpoints }) => url.protocol === 'hf:' || !!placeOf(url, endpoints.huggingFace),

    async expand(url, { send, settings }) {
      const endpoint = settings.endpoints.huggingFace;
      const place = placeOf(url, endpoint);
      if (!place) throw new ProblemError({ kind: 'not-a-link', text: url.href });
      const isDirect = place.view === 'resolve';
      const hub = { endpoint, send: namingRefusals(send), ask: isDirect ? fetchShared : fetchJson };
      if (!isDirect) return list(place, hub);
      // A direct link needs no list, which only adds its checksum. It keeps its address, and so its stored bytes.
      const listing = await list(place, hub).catch((error: unknown) => {
        recent.clear();
        if (error instanceof ProblemError && !WITHOUT_LISTS.includes(error.problem.kind)) throw error;
      });
      const file = listing && 'file' in listing ? listing.file : { url: fileLink(endpoint, place) };
      return { file: { ...file, url: url.href.startsWith(`${endpoint}/`) ? url.href : file.url } };
    },

    async request(request, { send, settings }) {
      const endpoint = settings.endpoints.huggingFace;
      const place = request.url.startsWith('hf:') && placeOf(new URL(request.url), endpoint);
      const url = place ? fileLink(endpoint, place) : request.url;
      // The link that `/resolve/` redirects to is signed for one range, so every request starts there.
      return { ...(await namingRefusals(send)({ ...request, url })), singleUse: true };
    },
  };
}

/** The Hub answers 401 or 403 for a gated repository, and 401 for one that is private or does not exist. */
function namingRefusals(send: Send): Send {
  return async (request) => {
    const reply = await send(request);
    if (reply.header('x-error-code') === 'GatedRepo') throw refusal('gated', reply.url);
    if (reply.status === 401) throw refusal('unseen-repository', reply.url);
    return reply;
  };
}

function refusal(kind: 'gated' | 'unseen-repository', link: string): ProblemError {
  return new ProblemError({ kind, host: hostOf(link), origin: new URL(link).origin });
}

function placeOf(url: URL, endpoint: string): Place | undefined {
  const address = url.origin + url.pathname;
  const site = address.startsWith(`${endpoint}/`) ? endpoint : SITE.exec(address)?.[0];
  const page = site ? address.slice(site.length) : '';
  if (NOT_A_REPO.test(page)) return undefined;
  const parts = (url.protocol === 'hf:' ? URI.exec(url.href) : PAGE.exec(page))?.groups;
  if (!parts?.repo) return undefined;
  const { type = 'models', repo, revision = 'main', path = '', view } = parts;
  return {
    type,
    repo,
    view,
    revision: percentDecoded(revision),
    path: percentDecoded(path).replace(/\/$/, ''),
  };
}

function repoLink(endpoint: string, { type, repo }: Place): string {
  return `${endpoint}/${type === 'models' ? '' : `${type}/`}${repo}`;
}

function fileLink(endpoint: string, place: Place): string {
  return `${repoLink(endpoint, place)}/resolve/${encodeURIComponent(place.revision)}/${encodePath(place.path)}`;
}

async function list(asked: Place, hub: Hub): Promise<Listing> {
  const { endpoint, send, ask } = hub;
  const revisionLink = `${endpoint}/api/${asked.type}/${asked.repo}/revision/${encodeURIComponent(asked.revision)}`;
  const { value } = await ask(send, `${revisionLink}?expand=sha`, Revision);
  const place = { ...asked, revision: value.sha };

  // The API lists only folders, and an `hf://` path does not say which kind it is.
  if (place.path && place.view !== 'tree') {
    const parent = place.path.split('/').slice(0, -1).join('/');
    const siblings = await listTree({ ...place, path: parent }, false, hub);
    const found = siblings.find(({ path }) => path === place.path);
    if (found) return { file: { ...found, path: undefined, name: lastSegment(found.path) } };
  }
  return {
    id: `${repoLink(endpoint, place)}/tree/${place.revision}/${encodePath(place.path)}`,
    name: lastSegment(place.repo),
    files: await listTree(place, true, hub),
  };
}

async function listTree(place: Place, recursive: boolean, hub: Hub): Promise<ListedFile[]> {
  const { endpoint, send, ask } = hub;
  const folder = place.path && `/${encodePath(place.path)}`;
  const pages = new Set([
    `${endpoint}/api/${place.type}/${place.repo}/tree/${place.revision}${folder}?recursive=${recursive}`,
  ]);
  const files: ListedFile[] = [];
  for (const page of pages) {
    const { value, reply } = await ask(send, page, Tree);
    for (const { type, path, size, oid, lfs } of value) {
      if (type !== 'file') continue;
      // A gated repository shows its files to anyone, and their hashes only to those who may have them.
      if (lfs?.oid.includes('*')) throw refusal('gated', endpoint);
      const checksum = listedChecksum(lfs ? `sha256:${lfs.oid}` : `git-sha1:${oid}`);
      files.push({ url: fileLink(endpoint, { ...place, path }), path, size, checksum });
    }
    checkCount(Math.max(files.length, pages.size));
    const next = LinkHeader.parse(reply.header('link') ?? '').rel('next')[0];
    if (next) pages.add(new URL(next.uri, page).href);
  }
  return files;
}
