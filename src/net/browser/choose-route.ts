import type { FileRequest, Reply, Send } from '../../engine/ports';
import { hostOf } from '../../model/link';
import { ProblemError, type Problem } from '../../model/problem';
import type { CookieJar } from '../cookie-jar';
import type { RoutePolicy, Router } from '../route';
import { withCookies } from '../with-cookies';
import { isMixedContent, requestDirectly } from './direct';
import type { RequestViaRelay } from './relay';
import { createRouteMemory } from './route-memory';

/** What a browser opens to one host. The relay has no such limit. */
const BROWSER_CONNECTIONS = 6;
const AVOID_RELAY_MS = 120_000;
/** How hosts turn away a client that does not look like a browser. */
const BOT_REFUSALS = [403, 406];

/** Takes the relay when it is at hand, unless a page sees as much of the host. Each route stands in for the other. */
export function createRouter(
  viaRelay: RequestViaRelay,
  cookies?: CookieJar,
  directly: Send = requestDirectly,
): Router {
  const memory = createRouteMemory(location.origin);

  async function prefersRelay(request: FileRequest): Promise<boolean> {
    const { url, headers = {}, wantsAllHeaders, manualRedirect, bytesPerSecond } = request;
    const origin = memory.of(url);
    if (performance.now() < origin.avoidRelayUntil) return false;
    // Headers bring a preflight, of which a relayed reply tells nothing.
    const needsMore = wantsAllHeaders || manualRedirect || bytesPerSecond || Object.keys(headers).length > 0;
    return Boolean(needsMore || !memory.isExposed(url) || (await cookies?.headerFor(url)));
  }

  /** Nothing may be awaited between this and the request, or several would count on the same free connection. */
  function isCrowded({ url }: FileRequest): boolean {
    const { directRequests, avoidRelayUntil } = memory.of(url);
    return directRequests >= BROWSER_CONNECTIONS && performance.now() >= avoidRelayUntil;
  }

  /** Undefined where there is no relay. */
  async function tryRelay(request: FileRequest, needed: boolean): Promise<Reply | ProblemError | undefined> {
    // A page can neither see a host's cookies nor send them, so the jar serves the relay alone.
    const outcome = await withCookies(cookies, request, (sent) => viaRelay(sent, needed)).catch(asProblem);
    if (isReply(outcome)) memory.relayed(outcome);
    // From a host that has worked, a bad certificate or reply is most likely a Wi-Fi portal's.
    else if (outcome?.problem.kind === 'relay-failed' && memory.of(request.url).relayWorked)
      return new ProblemError(outcome.problem, true);
    return outcome;
  }

  async function tryDirect(request: FileRequest): Promise<Reply | ProblemError> {
    const origin = memory.of(request.url);
    request.signal.throwIfAborted();
    origin.directRequests++;
    request.signal.addEventListener('abort', () => origin.directRequests--, { once: true });
    const outcome = await directly(withoutPage(request)).catch(asProblem);
    if (isReply(outcome)) origin.directWorked = true;
    if (!isReply(outcome) || (outcome.status >= 400 && outcome.status !== 416))
      memory.directFailed(request.url);
    return outcome;
  }

  async function relayFirst(request: FileRequest, policy: RoutePolicy): Promise<Reply> {
    const relayed = await tryRelay(request, false);
    if (!relayed) return directFirst(request);
    const origin = memory.of(request.url);
    const isCut = isProblem(relayed, 'connection-cut');
    if (isReply(relayed)) {
      if (origin.relayWorked || !BOT_REFUSALS.includes(relayed.status)) return relayed;
    } else if (isCut ? origin.relayWorked : policy === 'public-only' && isProblem(relayed, 'relay-refused')) {
      throw relayed;
    }

    const direct = await tryDirect(request);
    if (isReply(direct) && direct.status < 400) {
      if (!isCut && !isProblem(relayed, 'relay-down'))
        origin.avoidRelayUntil = performance.now() + AVOID_RELAY_MS;
      return direct;
    }
    if (isReply(relayed)) return relayed;
    if (!isReply(direct)) throw causeOf(request, direct, relayed);
    // Sent without its cookies, the request may be refused although the link is good.
    if ([401, 403].includes(direct.status) && (await cookies?.headerFor(request.url))) throw relayed;
    return direct;
  }

  async function directFirst(request: FileRequest): Promise<Reply> {
    let direct = await tryDirect(request);
    if (isReply(direct)) return direct;
    // A live host also looks down when it forbids embedding, redirects to http or ftp, or needs a proxy.
    const relayed = await tryRelay(request, isProblem(direct, 'unreadable', 'needs-relay'));
    const origin = memory.of(request.url);
    if (isReply(relayed)) {
      origin.avoidRelayUntil = 0;
      return relayed;
    }
    // One dropped connection is no proof of missing CORS.
    if (isProblem(direct, 'unreadable') && !origin.directWorked) direct = await tryDirect(request);
    if (isReply(direct)) return direct;
    throw causeOf(request, direct, relayed);
  }

  /** Of the two routes' failures, the one that tells the user what to do. */
  function causeOf({ url }: FileRequest, direct: ProblemError, relayed?: ProblemError): ProblemError {
    const { directWorked, relayWorked } = memory.of(url);
    const [stopped, refused] = [isProblem(relayed, 'relay-down'), isProblem(relayed, 'relay-refused')];
    if (isProblem(direct, 'offline')) return direct;
    if (relayed && !stopped && !refused) return relayed;
    if (isProblem(direct, 'needs-relay')) return relayed ?? new ProblemError(direct.problem, true);
    if (direct.problem.kind !== 'unreadable')
      return stopped && relayWorked && !directWorked ? relayed! : direct;
    if (stopped && !directWorked) return relayed!;
    return new ProblemError(
      { ...direct.problem, othersWork: directWorked, relay: refused ? 'refused' : undefined },
      true,
    );
  }

  return async (request, policy) => {
    if (request.url.startsWith('data:')) return directly(request);
    // A host that has been told the page may refuse without it, which would hide that the relay has stopped.
    const plain = memory.of(request.url).relayWorked && policy !== 'never' ? request : withoutPage(request);
    const obstacle = obstacleToDirect(plain, policy);
    if (policy === 'never') return withoutRelay(plain, obstacle, directly);
    if (!obstacle)
      return (await prefersRelay(request)) || isCrowded(request)
        ? relayFirst(request, policy)
        : directFirst(request);
    const relayed = await tryRelay(request, true);
    if (isReply(relayed)) return relayed;
    throw relayed ?? new ProblemError(obstacle, true);
  };
}

async function withoutRelay(
  request: FileRequest,
  obstacle: Problem | undefined,
  directly: Send,
): Promise<Reply> {
  const host = hostOf(request.url);
  const forbidden = new ProblemError({ kind: 'relay-forbidden', host });
  if (obstacle) throw forbidden;
  return directly(request).catch((error: unknown) => {
    if (isProblem(error, 'unreadable'))
      throw new ProblemError({ kind: 'unreadable', host, relay: 'forbidden' }, true);
    throw isProblem(error, 'needs-relay') ? forbidden : error;
  });
}

/** A link that was found on a page names that page where the route can. Most hosts answer without it too. */
function withoutPage(request: FileRequest): FileRequest {
  if (!request.suppliedBy || !request.headers) return request;
  const others = Object.entries(request.headers).filter(([name]) => name !== 'referer' && name !== 'origin');
  return { ...request, headers: Object.fromEntries(others) };
}

/** What rules the direct route out, as the problem to report if there is no relay. */
function obstacleToDirect({ url, headers = {} }: FileRequest, policy: RoutePolicy): Problem | undefined {
  const host = hostOf(url);
  if (!url.startsWith('http')) return { kind: 'needs-relay', host, reason: 'protocol' };
  if (isMixedContent(url)) return { kind: 'insecure-link', host };
  // A Request silently drops the headers that a page may not set. Browsers differ on User-Agent.
  const kept = new Request(url, { headers }).headers;
  if (Object.keys(headers).some((name) => name === 'user-agent' || !kept.has(name)))
    return { kind: 'needs-relay', host, reason: 'headers' };
  return policy === 'always' ? { kind: 'needs-relay', host, reason: 'rule' } : undefined;
}

function isReply(outcome: Reply | ProblemError | undefined): outcome is Reply {
  return outcome !== undefined && !(outcome instanceof ProblemError);
}

function isProblem(error: unknown, ...kinds: Problem['kind'][]): boolean {
  return error instanceof ProblemError && kinds.includes(error.problem.kind);
}

function asProblem(error: unknown): ProblemError {
  if (error instanceof ProblemError) return error;
  throw error;
}
