import { unlessUnreadable } from '../../engine/read/read';
import type { FoundFile, JobRequest } from '../../engine/job-engine';
import { kindOfType } from '../../formats/web/page-links';
import type { Bytes } from '../../lib/bytes';
import { isFreed, isWhole, storedBytes, type Download, type Politeness } from '../../model/download';
import { hostOf, sameOrigin } from '../../model/link';
import { ProblemError, type Problem } from '../../model/problem';
import { holdsCopy, MAX_PAGE_BYTES, type Reap } from '../../model/jobs/reap';
import { referrerFor } from '../../model/net/referrer';
import type { Address, Copy, FileFacts } from '../../model/jobs/reap-address';
import { isUnderWay } from '../../model/status';
import { mayHoldLinks, type Document } from './links/discover';
import { conditionalHeaders, factsOf, isSameVersion } from './freshness';
import type { ReapPorts } from './ports';
import { followsRedirects, readReply, type Finding } from './read-reply';
import { reasonNotToKeep } from './links/scope';

const OTHER_VERSION: (Problem['kind'] | undefined)[] = ['changed', 'newer-version', 'checksum-mismatch'];

export interface Visit {
  /** Addresses that no redirect may be followed to. */
  stopsBefore?(url: string): boolean;
  address: Address;
  politeness: Politeness;
  failures: number;
  /** A blocked download of it has not yet been tried again. */
  isFirstLook?: boolean;
  signal: AbortSignal;
}

export interface Visited {
  changes: Partial<Address>;
  /** Those of a new copy. */
  bytes?: Bytes;
  document?: Document;
  /** The queue is fetching it, and it is visited again in a while. */
  download?: Download;
}

/** Brings one address up to date. Throws a `ProblemError` when it cannot. */
export async function visit(ports: ReapPorts, reap: Reap, going: Visit): Promise<Visited> {
  const { address } = going;
  const { copy, fetching, orphan } = address;
  const [download] = fetching && !orphan ? await ports.engine.downloads([fetching.download]) : [];
  // The reap does not wait on what the user has done with a download that they have added too.
  const isUsers = download?.listed && !isWhole(download) && !isUnderWay(download.status);
  if (download && fetching?.checked && !isUsers) return watch(ports, reap, going, download);
  const stored = copy && (await fromCopy(ports, reap, address, copy));
  if (stored && copy.checked) return orphan ? { changes: { outcome: 'unlinked' } } : stored;

  const resumable =
    download && !isUsers && !OTHER_VERSION.includes(download.status.problem?.kind) ? download : undefined;
  const found = await ask(ports, reap, going, resumable ? factsOf(resumable) : stored && copy);
  if (found.kind === 'moved') return { changes: { outcome: 'moved', movedTo: found.to } };
  if (found.kind === 'unwanted') return { changes: { outcome: 'skipped', reason: found.reason } };
  if (orphan) return { changes: { outcome: 'unlinked' } };
  if (found.kind === 'whole') {
    const visited = taken(reap, address, found.copy, found.bytes, found.url);
    const isStored = stored && !copy.download && copy.sha256 === found.copy.sha256;
    return visited.changes.copy && !isStored ? { ...visited, bytes: found.bytes } : visited;
  }
  if (found.kind === 'not-modified') {
    if (resumable) return enqueue(ports, reap, going, resumable.key, factsOf(resumable));
    if (stored) return stored;
    throw new ProblemError({ kind: 'odd-reply', host: hostOf(address.url) }, true);
  }
  if (stored && isSameVersion(copy, found.facts)) return stored;
  const fits = (other: Download): boolean => {
    const isSame = isSameVersion(factsOf(other), found.facts);
    if (isWhole(other)) return isSame === true;
    if (other.listed || isFreed(other) || OTHER_VERSION.includes(other.status.problem?.kind)) return false;
    // Of a file that still lacks bytes, the queue's overlaps are the better judge.
    return isSame ?? (other.groups.includes(reap.id) && storedBytes(other) < (other.total ?? Infinity));
  };
  const key = resumable && fits(resumable) ? resumable.key : await keyFor(ports, address.url, fits);
  return enqueue(ports, reap, going, key, found.facts);
}

/** Rows share the download of a URL while they want the same version. Any other version gets a numbered key. */
export async function keyFor(
  { engine }: ReapPorts,
  url: string,
  fits: (download: Download) => boolean,
): Promise<string> {
  for (let version = 1; ; version++) {
    const key = version === 1 ? url : `${url}#${version}`;
    const [download] = await engine.downloads([key]);
    if (!download || fits(download)) return key;
  }
}

/** The outcome of an address whose current version is `copy`, however that was learned. */
function taken({ options }: Reap, address: Address, copy: Copy, bytes?: Bytes, url = address.url): Visited {
  const { type, charset, sha256 } = copy;
  const document = bytes && mayHoldLinks(options, address, type) ? { url, bytes, type, charset } : undefined;
  const reason = reasonNotToKeep(options, address, copy);
  if (reason)
    return { changes: document ? { outcome: 'followed' } : { outcome: 'skipped', reason }, document };
  const { before, reported } = address;
  const ifSame = reported === 'new' || reported === 'changed' ? reported : 'unchanged';
  const outcome = !before ? 'new' : before === sha256 ? ifSame : 'changed';
  return { changes: { outcome, copy: { ...copy, checked: true }, fetching: undefined }, document };
}

/** Undefined where the stored bytes are damaged, or the user has replaced them. */
export async function fromCopy(
  ports: ReapPorts,
  reap: Reap,
  address: Address,
  copy: Copy,
): Promise<Visited | undefined> {
  const [download] = copy.download ? await ports.engine.downloads([copy.download]) : [];
  if (copy.download && !holdsCopy(download, copy)) return undefined;
  if (download && (copy.size > MAX_PAGE_BYTES || !mayHoldLinks(reap.options, address, copy.type)))
    return taken(reap, address, copy);
  const bytes = await (download
    ? ports.engine.read(download).catch(unlessUnreadable)
    : ports.store.body(address.url, copy.sha256));
  return bytes && taken(reap, address, copy, bytes);
}

async function enqueue(
  ports: ReapPorts,
  reap: Reap,
  going: Visit,
  key: string,
  facts: FileFacts,
): Promise<Visited> {
  const download = await ports.engine.enqueue(fileOf(reap, going, key, facts));
  const { changes, ...watched } = await watch(ports, reap, { ...going, isFirstLook: false }, download);
  return { ...watched, changes: { fetching: { download: key, checked: true }, ...changes } };
}

/** Looks how far the queue has got. */
async function watch(ports: ReapPorts, reap: Reap, going: Visit, download: Download): Promise<Visited> {
  const { address, isFirstLook } = going;
  const { key, name, total = 0, sha256, proof, status } = download;
  const facts = { ...factsOf(download), name };
  if (isWhole(download) && sha256) {
    const copy = { ...facts, size: total, sha256, proof, download: key };
    const visited = await fromCopy(ports, reap, address, copy);
    return visited ?? Promise.reject(new ProblemError({ kind: 'odd-reply', host: hostOf(key) }));
  }
  // A file of unknown length shows only now that it is too large.
  if (storedBytes(download) > (reap.options.maxBytes || Infinity) && address.role !== 'picked')
    return { changes: { outcome: 'skipped', reason: 'size', fetching: undefined } };
  if (status.state === 'paused' || (status.state === 'blocked' && isFirstLook))
    download = await ports.engine.enqueue(fileOf(reap, going, key, facts));
  return { changes: {}, download };
}

function ask(ports: ReapPorts, reap: Reap, going: Visit, known: FileFacts | undefined): Promise<Finding> {
  const { clock, engine } = ports;
  const { address, politeness, failures, signal, stopsBefore } = going;
  const { url } = address;
  const { id: group, start, options } = reap;
  // A failure may have been that of the preflight which these need without the relay.
  const conditions = known && failures === 0 ? conditionalHeaders(known, clock.date()) : {};
  const request: JobRequest = {
    url,
    signal,
    stopsBefore,
    within: { group, politeness },
    headers: { ...loginFor(reap, url), ...conditions },
    referrer: referrerFor(address.url, address.from),
    suppliedBy: url === start ? undefined : start,
    anonymous: !options.browserLogin,
    wantsAllHeaders: true,
    manualRedirect: !followsRedirects(address, options),
  };
  return engine.request(request, (reply) =>
    readReply({ address, options, failures, now: clock.date() }, reply),
  );
}

export function fileOf(
  reap: Reap,
  { address, politeness }: Pick<Visit, 'address' | 'politeness'>,
  key: string,
  { type, direct }: FileFacts,
): FoundFile {
  const { url } = address;
  const referer = direct ? undefined : referrerFor(address.url, address.from);
  const headers = { ...loginFor(reap, url), ...(referer && { referer }) };
  const lenient = kindOfType(type) === 'html';
  const anonymous = !reap.options.browserLogin;
  return { key, url, group: reap.id, headers, suppliedBy: reap.start, politeness, lenient, anonymous };
}

export function loginFor({ start, headers }: Reap, url: string): Reap['headers'] {
  return headers && sameOrigin(url, start) ? headers : undefined;
}
