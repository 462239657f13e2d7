import type { CrawledFile } from '../engine/ports';
import { isSurelyFile } from '../formats/file-types';
import { isFreed, isWhole, type Download, type Politeness } from '../model/download';
import { hostOf, sameOrigin } from '../model/link';
import { ProblemError } from '../model/problem';
import { isReapId, MAX_PAGE_BYTES, type Address, type Reap } from '../model/reap';
import { answerOf, followsRedirects, type Answer } from './answer';
import { replayed } from './body';
import { cookiesFor, withCookies } from './cookies';
import { mayHoldLinks, type Document } from './discover';
import { conditionalHeaders } from './freshness';
import type { Frontier } from './frontier';
import type { ReapPorts } from './ports';

/** A page is asked for whole this many times before the queue gets it, since few pages can resume. */
const WHOLE_TRIES = 2;

export interface Visit {
  address: Address;
  politeness: Politeness;
  /** How often it has failed. */
  tries: number;
  signal: AbortSignal;
}

export interface Visited {
  result: Pick<Address, 'outcome' | 'reason' | 'problem' | 'movedTo' | 'kept'>;
  document?: Document;
}

/** The queue is fetching a page whose links are needed; the address is visited again in a while. */
export class InQueue extends Error {}

/** Brings one address up to date. Throws a `ProblemError` when it cannot, and then changes nothing. */
export async function visit(ports: ReapPorts, frontier: Frontier, going: Visit): Promise<Visited> {
  const { engine } = ports;
  const { address } = going;
  const stored = await engine.copyOf(address.url);
  const held = stored && isFreed(stored) ? undefined : stored;
  // A download that the user made is not the reap's to replace, and may have come from wherever its link redirects.
  const isUsers = held !== undefined && (held.listed || !held.groups.every(isReapId));
  let copy = isUsers ? undefined : held;
  const file = (): CrawledFile => fileOf(frontier.reap, going, ports.clock.now());
  const fresh = address.kept ? 'changed' : 'new';

  /** Undefined where the stored bytes turn out to be damaged. */
  async function fromCopy(download: Download, outcome: Address['outcome']): Promise<Visited | undefined> {
    const {
      version,
      status: { state, problem },
      total = 0,
    } = download;
    const isDocument = version ? mayHoldLinks(address.role, version.type) : !isSurelyFile(download.name);
    if (state === 'blocked' && problem && isDocument && going.tries > 0) throw new ProblemError(problem);
    if (['paused', 'blocked'].includes(state) || !download.groups.includes(address.reap))
      await engine.enqueue(file(), { afresh: false });
    if (!isDocument || total > MAX_PAGE_BYTES) return { result: { outcome, kept: true } };
    if (!isWhole(download)) throw new InQueue();
    const bytes = await engine.read(download);
    return bytes && { result: { outcome, kept: true }, document: { ...version, url: address.url, bytes } };
  }

  if (copy && isSettled(frontier.reap, address, copy)) {
    const isFromThisRun = copy.addedAt >= frontier.reap.runStartedAt;
    const visited = await fromCopy(copy, isFromThisRun || !address.kept ? fresh : 'unchanged');
    if (visited) return visited;
    copy = undefined;
  }
  let answer = await ask(ports, frontier, going, copy);
  if (answer.kind === 'same') {
    const visited = copy && (await fromCopy(copy, address.kept ? 'unchanged' : 'new'));
    if (visited) return visited;
    answer = await ask(ports, frontier, going, undefined);
  }

  if (isUsers && (answer.kind === 'large' || (answer.kind === 'body' && answer.keep))) {
    await engine.enqueue(file(), { afresh: false });
    const document = answer.kind === 'body' ? documentOf(address, answer) : undefined;
    return { result: { outcome: address.kept ? 'unchanged' : 'new', kept: true }, document };
  }
  return take(ports, answer, { going, file: file(), held, outcome: fresh });
}

interface Taking {
  going: Visit;
  file: CrawledFile;
  held: Download | undefined;
  /** If it is stored, and differs from what was. */
  outcome: 'new' | 'changed';
}

/** Stores or queues what the server gave. */
async function take(
  { engine }: ReapPorts,
  answer: Answer,
  { going, file, held, outcome }: Taking,
): Promise<Visited> {
  const { address } = going;
  switch (answer.kind) {
    case 'same':
      throw new ProblemError({ kind: 'odd-reply', host: hostOf(address.url) }, true);
    case 'moved':
      return { result: { outcome: 'moved', movedTo: answer.to } };
    case 'unwanted':
      return { result: { outcome: 'skipped', reason: answer.reason } };
    case 'cut': {
      const { isDocument, keep, error } = answer;
      going.signal.throwIfAborted();
      if (!keep || held || (isDocument && going.tries < WHOLE_TRIES)) throw error;
      await engine.enqueue(file, { afresh: true });
      if (isDocument) throw new InQueue();
      return { result: { outcome, kept: true } };
    }
    case 'large':
      await engine.enqueue(file, { afresh: true });
      return { result: { outcome, kept: true } };
    case 'body': {
      const { reply, bytes, keep } = answer;
      const document = documentOf(address, answer);
      if (!keep) return { result: { outcome: 'followed' }, document };
      const { sha256 } = await engine.keep(file, replayed(reply, bytes));
      return {
        result: { outcome: address.kept && sha256 === held?.sha256 ? 'unchanged' : outcome, kept: true },
        document,
      };
    }
  }
}

function documentOf(
  { role }: Address,
  { reply, bytes, type, charset }: Extract<Answer, { kind: 'body' }>,
): Document | undefined {
  return mayHoldLinks(role, type) ? { url: reply.url, bytes, type, charset } : undefined;
}

/** The copy stands without asking the server. */
function isSettled({ fast, runStartedAt }: Reap, { kept }: Address, copy: Download): boolean {
  return copy.addedAt >= runStartedAt || Boolean(fast && (kept || isWhole(copy)));
}

function ask(
  ports: ReapPorts,
  frontier: Frontier,
  going: Visit,
  copy: Download | undefined,
): Promise<Answer> {
  const { clock, engine, createHasher } = ports;
  const { address, politeness, signal } = going;
  const { url } = address;
  // A failure may have been that of the preflight which these need without the relay.
  const conditions = copy && going.tries === 0 ? conditionalHeaders(copy) : {};
  const request = {
    url,
    group: address.reap,
    politeness,
    signal,
    // Asked for when the request's turn comes, since the replies before it may set cookies.
    headers: () => ({
      ...headersFor(frontier.reap, url, clock.now()),
      ...conditions,
    }),
    wantsAllHeaders: true,
    manualRedirect: !followsRedirects(address, frontier.reap.options),
  };
  return engine.request(request, (reply) => {
    const setCookie = reply.header('set-cookie');
    if (setCookie)
      frontier.note({ cookies: withCookies(frontier.reap.cookies, reply.url, setCookie, clock.now()) });
    return answerOf({ address, options: frontier.reap.options, copy, createHasher }, reply);
  });
}

export function fileOf(
  reap: Reap,
  { address, politeness }: Pick<Visit, 'address' | 'politeness'>,
  now: number,
): CrawledFile {
  const { url, role } = address;
  // Wikis have pages named like images; but a page in place of an image that is to be shown is an error page.
  const lenient = role !== 'part' && role !== 'picked' && !/\.(t?gz|svgz)$/i.test(url);
  return { url, group: reap.id, headers: headersFor(reap, url, now), politeness, lenient };
}

function headersFor({ start, headers, cookies }: Reap, url: string, now: number): Record<string, string> {
  const cookie = cookiesFor(cookies, url, now);
  return { ...(headers && sameOrigin(url, start) && headers), ...(cookie && { cookie }) };
}
