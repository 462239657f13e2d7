import LinkHeader from 'http-link-header';
import picomatch from 'picomatch/posix';
import * as v from 'valibot';
import type { Clock } from '../../lib/waiting';
import type { Reply } from '../../engine/ports';
import { readUpTo } from '../../engine/reply';
import { checkCount } from '../../formats/lists/link-set';
import { percentDecoded } from '../../formats/links/percent';
import { KiB } from '../../lib/bytes';
import { hostOf } from '../../model/link';
import type { ListedFile, Listing } from '../../model/jobs/listing';
import { ProblemError, type Problem } from '../../model/problem';
import type { Handler, Send } from '../handler';
import { fetchJson, listedChecksum } from '../lookup';
import { encodePath, lastSegment } from '../url-path';

export interface Place {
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

const TYPE = '(?:(?<type>models|datasets|spaces|kernels)/)?';
const REVISION = String.raw`(?<revision>refs/pr/\d+|refs/convert/[\w.-]+|[^/]+)`;
const URI = new RegExp(`^hf://${TYPE}(?<repo>[^/@]+(?:/[^/@]+)?)(?:@${REVISION})?(?:/(?<path>.*))?$`);
const PAGE = new RegExp(
  `^/${TYPE}(?<repo>[^/]+(?:/[^/]+)??)(?:/(?<view>tree|blob|resolve)/${REVISION}(?:/(?<path>.*))?)?/?$`,
);
/** A bucket has no revisions. */
const BUCKET_URI = /^hf:\/\/(?<type>buckets)\/(?<repo>[^/]+\/[^/]+)(?:\/(?<path>.*))?$/;
const BUCKET_PAGE =
  /^\/(?<type>buckets)\/(?<repo>[^/]+\/[^/]+)(?:\/(?<view>tree|resolve)(?:\/(?<path>.*))?)?\/?$/;
const SITE = /^https?:\/\/(www\.)?(huggingface|hf)\.co(?=\/)/;
const NOT_A_REPO =
  /^\/((api|docs|blog|papers|collections|settings|front|avatars)(\/|$)|[^/]+\.(txt|xml|ico)$)/;
const BAD_TOKEN = 'Invalid credentials in Authorization header';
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
  const fetchShared =
    (clock: Clock): typeof fetchJson =>
    (send, url, shape) => {
      if (!recent.has(url)) {
        const forget = (): unknown => recent.delete(url);
        const answer = fetchJson(send, url, shape);
        recent.set(url, answer);
        answer.then(() => clock.after(SHARE_MS, forget), forget);
      }
      return recent.get(url) as ReturnType<typeof fetchJson<typeof shape>>;
    };

  return {
    name: 'Hugging Face',
    schemes: ['hf', 'http', 'https'],
    matches(url, { endpoints: { huggingFace } }) {
      const { href } = url;
      const isOnHub = href.startsWith(huggingFace) || SITE.test(href);
      return href.startsWith('hf:') || (isOnHub && !!placeOf(url, huggingFace));
    },

    async expand(url, { send, settings, clock }) {
      const endpoint = settings.endpoints.huggingFace;
      const place = placeOf(url, endpoint);
      if (!place) throw new ProblemError({ kind: 'not-a-link', text: url.href });
      const isDirect = place.view === 'resolve';
      const hub = { endpoint, send: namingRefusals(send), ask: isDirect ? fetchShared(clock) : fetchJson };
      if (place.type === 'buckets')
        return isDirect ? { file: { url: fileLink(endpoint, place) } } : listBucket(place, hub);
      if (!isDirect) return withPatterns(await list(place, hub), url.searchParams);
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
    if (reply.status === 401 && (await saysBadToken(reply))) throw refusal('token-refused', reply.url);
    if (reply.header('x-error-code') === 'GatedRepo') throw refusal('gated', reply.url);
    if (reply.status === 401) throw refusal('unseen-repository', reply.url);
    return reply;
  };
}

/** The body says it too, where CORS or a mirror drops the header. */
async function saysBadToken(reply: Reply): Promise<boolean> {
  const message =
    reply.header('x-error-message') ?? new TextDecoder().decode((await readUpTo(reply, KiB)).bytes);
  return message.includes(BAD_TOKEN);
}

function refusal(kind: 'gated' | 'unseen-repository' | 'token-refused', link: string): ProblemError {
  return new ProblemError({ kind, host: hostOf(link), origin: new URL(link).origin });
}

export function placeOf(url: URL, endpoint: string): Place | undefined {
  const address = url.origin + url.pathname;
  const site = address.startsWith(`${endpoint}/`) ? endpoint : SITE.exec(address)?.[0];
  const page = site ? address.slice(site.length) : '';
  if (NOT_A_REPO.test(page)) return undefined;
  const uri = url.href.replace(/\?(include|exclude)=.*/, '');
  const parts = (
    url.protocol === 'hf:'
      ? (BUCKET_URI.exec(uri) ?? URI.exec(uri))
      : (BUCKET_PAGE.exec(page) ?? PAGE.exec(page))
  )?.groups;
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
  const inside =
    place.type === 'buckets'
      ? encodeURIComponent(place.path)
      : `${encodeURIComponent(place.revision)}/${encodePath(place.path)}`;
  return `${repoLink(endpoint, place)}/resolve/${inside}`;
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
  // A newer commit updates the same collection. Other branches often hold other quantisations, and stay apart.
  const branch = /^[\da-f]{40}$/.test(asked.revision) ? 'main' : asked.revision;
  return {
    id: `${repoLink(endpoint, place)}/tree/${encodeURIComponent(branch)}/${encodePath(place.path)}`,
    name: branch === 'main' ? place.repo : `${place.repo}@${branch}`,
    files: await listTree(place, true, hub),
  };
}

/** The `--include` and `--exclude` of a pasted command say what is ticked. There, `*` also matches a slash. */
function withPatterns(listing: Listing, query: URLSearchParams): Listing {
  if ('file' in listing || query.size === 0) return listing;
  const matcher = (name: string): ((path: string) => boolean) =>
    picomatch(
      query
        .getAll(name)
        .filter(Boolean)
        .map((pattern) => pattern.replace(/\/$/, '/*')),
      { bash: true, dot: true, noextglob: true },
    );
  const [isIncluded, isExcluded] = [matcher('include'), matcher('exclude')];
  const isWanted = (path: string): boolean =>
    (!query.has('include') || isIncluded(path)) && !isExcluded(path);
  return { ...listing, files: listing.files.map((file) => ({ ...file, unlikely: !isWanted(file.path) })) };
}

/** A bucket is listed by prefix, which also matches longer names. It states no hash that can be checked here. */
async function listBucket(place: Place, hub: Hub): Promise<Listing> {
  const { path } = place;
  const files = await listTree(place, true, hub);
  const found = files.find((file) => file.path === path);
  if (found) return { file: { ...found, path: undefined, name: lastSegment(path) } };
  return {
    id: `${repoLink(hub.endpoint, place)}/tree/${encodePath(path)}`,
    name: place.repo,
    files: files.filter((file) => !path || file.path.startsWith(`${path}/`)),
  };
}

async function listTree(place: Place, recursive: boolean, hub: Hub): Promise<ListedFile[]> {
  const { endpoint, send, ask } = hub;
  const inside =
    place.type === 'buckets' ? [encodeURIComponent(place.path)] : [place.revision, encodePath(place.path)];
  const tree = [endpoint, 'api', place.type, place.repo, 'tree', ...inside].filter(Boolean).join('/');
  const pages = new Set([`${tree}?recursive=${recursive}`]);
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
