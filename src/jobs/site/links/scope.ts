import { percentDecoded } from '../../../formats/links/percent';
import type { Reap, ReapOptions } from '../../../model/jobs/reap';
import type { Address, FileFacts, SkipReason } from '../../../model/jobs/reap-address';
import { fileNameOf } from '../../../formats/files/file-name';
import { kindOfType } from '../../../formats/web/page-links';
import { extensionOf, hasTypeFilter, isChosenType, isSurelyFile } from '../../../formats/files/file-types';

type Bounds = Pick<Reap, 'root' | 'options'>;
type Candidate = Pick<Address, 'url' | 'role' | 'depth'>;

const MAX_URL_LENGTH = 2000;
const MAX_REPEATS = 3;
/** A frame holds a page, which holds another, which has a stylesheet. */
const PART_DEPTH = 5;

/** Why the address need not be requested at all, if it need not. */
export function reasonToSkip(bounds: Bounds, address: Candidate): SkipReason | undefined {
  const { options } = bounds;
  const { role, depth } = address;
  if (role === 'start' || role === 'picked' || role === 'robots') return undefined;
  const url = new URL(address.url);
  if (!options.followLoops && isLoop(url)) return 'loop';
  if (matchesAny(options.never, url.href)) return 'pattern';
  if (role === 'sitemap' || role === 'download') return undefined;
  if (role === 'link' && !listsOnePage(options) && !inScope(bounds, url)) return 'scope';

  const isFile = isSurelyFile(url.pathname) || isChosenType(options, url.pathname);
  const beyond =
    role === 'part'
      ? PART_DEPTH
      : Number(options.purpose === 'collect' && (isFile || isListed(options, url)));
  if (depth > options.depth + beyond) return 'depth';
  const mayNameImages = extensionOf(url.pathname) === 'css' && options.types.includes('images');
  return isFile && !mayNameImages ? reasonToDrop(options, address, { name: url.pathname }) : undefined;
}

/** Why a file is not kept, by what its server says of it. A stored copy is judged by the same rule. */
export function reasonNotToKeep(
  options: ReapOptions,
  address: Candidate,
  facts: FileFacts,
): SkipReason | undefined {
  const { role, url } = address;
  const kind = kindOfType(facts.type);
  // Many servers answer any unknown address with a page.
  if (role === 'robots' || role === 'sitemap')
    return options.purpose === 'mirror' && !kind ? undefined : 'type';
  if (kind && options.purpose === 'mirror') return undefined;
  const name = facts.name ?? fileNameOf(url);
  const isAskedFor = role === 'picked' || (isChosenType(options, name) && !isSurelyFile(name));
  return kind === 'html' && !isAskedFor ? 'type' : reasonToDrop(options, address, { ...facts, name });
}

/** Why a file that is not a page is not kept, by what is known of it so far. */
function reasonToDrop(
  options: ReapOptions,
  { url, role }: Candidate,
  file: { name: string; type?: string; size?: number },
): SkipReason | undefined {
  if (role === 'picked') return undefined;
  if (options.maxBytes > 0 && (file.size ?? 0) > options.maxBytes) return 'size';
  if (role === 'part' && options.purpose === 'mirror') return undefined;
  // A listing's icons are not what "every file here" means.
  if (
    hasTypeFilter(options)
      ? !isChosenType(options, file.name, file.type)
      : role === 'part' && !listsOnePage(options)
  )
    return 'type';
  if (options.only.length > 0 && !matchesAny(options.only, url)) return 'pattern';
  return (file.size ?? Infinity) < options.minBytes ? 'size' : undefined;
}

/** The reap only lists the start page's files, for the user to pick from. */
export function listsOnePage({ purpose, depth }: ReapOptions): boolean {
  return purpose === 'collect' && depth === 0;
}

/** Such a list holds whatever does not look like a page. */
export function isListed(options: ReapOptions, { pathname, search }: URL): boolean {
  const isPage =
    /(\/|\.[sx]?html?)$/i.test(pathname) || (!search && /\.(php|aspx?|jsp|cgi)$/i.test(pathname));
  return listsOnePage(options) && (hasTypeFilter(options) ? isChosenType(options, pathname) : !isPage);
}

export function inScope({ root, options }: Bounds, url: URL): boolean {
  const home = new URL(root);
  if (url.host !== home.host)
    return options.scope === 'hosts' && options.hosts.some((host) => isHost(host, url));
  const folder = home.pathname.replace(/[^/]*$/, '');
  return options.scope !== 'folder' || percentDecoded(`${url.pathname}/`).startsWith(percentDecoded(folder));
}

function isHost(pattern: string, { host, hostname }: URL): boolean {
  return pattern.startsWith('*.')
    ? `.${hostname}`.endsWith(pattern.slice(1))
    : pattern === host || pattern === hostname;
}

/** A relative link on a page that the server shows under any path grows without end: `/a/a/a/a/`. */
function isLoop({ href, pathname }: URL): boolean {
  const names = pathname.split('/').filter((segment) => !/^(\d+|.)$/.test(segment));
  const repeats = (name: string): number => names.filter((other) => other === name).length;
  return href.length > MAX_URL_LENGTH || names.some((name) => name && repeats(name) > MAX_REPEATS);
}

/** A pattern matches anywhere in the address; but one that starts with `*.` names how the path ends. */
export function matchesAny(patterns: readonly string[], url: string): boolean {
  if (patterns.length === 0) return false;
  const text = percentDecoded(url).toLowerCase();
  return patterns.some((written) => {
    const pattern = percentDecoded(written).toLowerCase();
    if (/^\*\.[\w.]+$/.test(pattern)) return text.replace(/\?.*/, '').endsWith(pattern.slice(1));
    let position = 0;
    return pattern.split('*').every((literal) => {
      const found = text.indexOf(literal, position);
      position = found + literal.length;
      return found >= 0;
    });
  });
}
