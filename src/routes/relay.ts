import type { FileRequest, Reply } from '../engine/ports';
import { rangeHeader } from '../formats/http-range';
import { ProblemError } from '../model/problem';
import { FETCH_PATH, HEAD_HEADER, type RelayRequest } from '../model/relay';
import type { Settings } from '../model/settings';
import { createRelayFinder, TO_RELAY } from './find-relay';
import { relayedReply } from './relayed-reply';

/**
 * Makes one request through the relay, following no redirect. Resolves to undefined where there is no relay;
 * rejects with `relay-down` where there was one. `needed` is as for `RelayFinder.find`.
 */
export type RequestViaRelay = (request: FileRequest, needed: boolean) => Promise<Reply | undefined>;

export function createRelayRoute(settings: () => Settings): RequestViaRelay {
  const finder = createRelayFinder(settings);
  const busy = new Map<string, number>();
  /** Lanes that a forwarded port (a container, an SSH tunnel) leaves out of reach. */
  const closed = new Set<string>();

  /** The first lane with a connection to spare, so that a few requests reuse a few connections. */
  function pickLane(lanes: string[]): string | undefined {
    const load = (lane: string): number => Math.floor((busy.get(lane) ?? 0) / 4);
    return lanes.filter((lane) => !closed.has(lane)).sort((a, b) => load(a) - load(b))[0];
  }

  async function post(address: string, request: FileRequest): Promise<Response | undefined> {
    const { signal } = request;
    signal.throwIfAborted();
    const count = (change: number): unknown => busy.set(address, (busy.get(address) ?? 0) + change);
    count(1);
    signal.addEventListener('abort', () => count(-1), { once: true });
    const body = JSON.stringify(describe(request));
    const response = await fetch(address + FETCH_PATH, { ...TO_RELAY, body, signal }).catch(() => undefined);
    signal.throwIfAborted();
    return response?.headers.has(HEAD_HEADER) ? response : undefined;
  }

  return async (request, needed) => {
    for (let attempt = 0; attempt < 3; attempt++) {
      const relay = await finder.find(needed);
      if (relay === 'absent') return undefined;
      if (relay === 'stopped') break;
      // After a restart the lanes are new, so they get a second try before the main address does.
      const address = (attempt < 2 && pickLane(relay.lanes)) || relay.address;
      const response = await post(address, request);
      if (response && attempt === 2) for (const lane of relay.lanes) closed.add(lane);
      if (response) return relayedReply(request, response);
      finder.forget();
    }
    throw new ProblemError({ kind: 'relay-down' }, true);
  };
}

export function describe({ url, method, body, range, headers }: Omit<FileRequest, 'signal'>): RelayRequest {
  if (url.startsWith('ftp:')) {
    const slice = range && { start: range.start, end: range.end === Infinity ? undefined : range.end };
    return { url, headers: { ...headers }, slice };
  }
  return {
    url,
    method,
    body,
    headers: { ...headers, 'accept-encoding': 'identity', ...(range && { range: rangeHeader(range) }) },
  };
}
