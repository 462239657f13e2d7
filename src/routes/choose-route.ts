import type { FileRequest, Reply } from '../engine/ports';
import type { HostRule } from '../model/host-rule';
import { hostOf } from '../model/link';
import { ProblemError, type Problem } from '../model/problem';
import { isMixedContent, requestDirectly } from './direct';
import type { RequestViaRelay } from './relay';
import { createRouteMemory } from './route-memory';

export type Router = (request: FileRequest, policy: HostRule['relay']) => Promise<Reply>;

/** Tries a host directly, and turns to the relay where that cannot work or has not. */
export function createRouter(viaRelay: RequestViaRelay): Router {
  const memory = createRouteMemory();

  async function directly(request: FileRequest): Promise<Reply> {
    const reply = await requestDirectly(request);
    memory.directWorked(request);
    return reply;
  }

  /** For when the direct route remains, so that no fault of the relay's is worth reporting. */
  function relayIfHandy(request: FileRequest): Promise<Reply | undefined> {
    return viaRelay(request, false).catch(() => void request.signal.throwIfAborted());
  }

  async function relayOrFail(request: FileRequest, without: Problem): Promise<Reply> {
    const reply = await viaRelay(request, true);
    if (!reply) throw new ProblemError(without, true);
    return reply;
  }

  async function afterUnreadable(request: FileRequest): Promise<Reply> {
    const relayed = await viaRelay(request, true).catch((error: unknown) => {
      if (isProblem(error, 'relay-down', 'relay-refused')) return error;
      throw error;
    });
    if (relayed && !(relayed instanceof ProblemError)) {
      memory.relayRescued(request, relayed);
      return relayed;
    }
    const workedBefore = memory.everReadable(request);
    if (!workedBefore) {
      // One dropped connection is no proof of missing CORS.
      const reply = await directly(request).catch((error: unknown) => {
        if (!isProblem(error, 'unreadable')) throw error;
      });
      if (reply) return reply;
      if (relayed?.problem.kind === 'relay-down') throw relayed;
    }
    const relay = relayed?.problem.kind === 'relay-refused' ? 'refused' : undefined;
    throw new ProblemError({ kind: 'unreadable', host: hostOf(request.url), workedBefore, relay }, true);
  }

  return async (request, policy) => {
    if (request.url.startsWith('data:')) return requestDirectly(request);
    const obstacle = obstacleToDirect(request, policy);
    if (policy === 'never') return withoutRelay(request, obstacle);
    if (obstacle) return relayOrFail(request, obstacle);

    if (request.wantsAllHeaders || request.manualRedirect || memory.prefersRelay(request)) {
      const reply = await relayIfHandy(request);
      if (reply) return reply;
    }
    try {
      return await directly(request);
    } catch (error) {
      if (isProblem(error, 'needs-relay')) return relayOrFail(request, error.problem);
      if (isProblem(error, 'unreadable')) return afterUnreadable(request);
      // A live host also looks down when it forbids embedding, redirects to http or ftp, or needs a proxy.
      const reply = isProblem(error, 'host-down') && (await relayIfHandy(request));
      if (!reply) throw error;
      memory.relayRescued(request, reply);
      return reply;
    }
  };
}

async function withoutRelay(request: FileRequest, obstacle: Problem | undefined): Promise<Reply> {
  const host = hostOf(request.url);
  const forbidden = new ProblemError({ kind: 'relay-forbidden', host });
  if (obstacle) throw forbidden;
  return requestDirectly(request).catch((error: unknown) => {
    if (isProblem(error, 'unreadable'))
      throw new ProblemError({ kind: 'unreadable', host, relay: 'forbidden' }, true);
    throw isProblem(error, 'needs-relay') ? forbidden : error;
  });
}

/** What rules the direct route out, as the problem to report if there is no relay. */
function obstacleToDirect(
  { url, headers = {} }: FileRequest,
  policy: HostRule['relay'],
): Problem | undefined {
  const host = hostOf(url);
  if (!url.startsWith('http')) return { kind: 'needs-relay', host, reason: 'protocol' };
  if (isMixedContent(url)) return { kind: 'insecure-link', host };
  // A Request silently drops the headers that a page may not set. Browsers differ on User-Agent.
  const kept = new Request(url, { headers }).headers;
  if (Object.keys(headers).some((name) => name === 'user-agent' || !kept.has(name)))
    return { kind: 'needs-relay', host, reason: 'headers' };
  return policy === 'always' ? { kind: 'needs-relay', host, reason: 'rule' } : undefined;
}

function isProblem(error: unknown, ...kinds: Problem['kind'][]): error is ProblemError {
  return error instanceof ProblemError && kinds.includes(error.problem.kind);
}
