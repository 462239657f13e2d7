import type { FileRequest, Reply } from '../../engine/ports';
import { MiB } from '../../lib/bytes';
import { ProblemError } from '../../model/problem';
import { FETCH_PATH, HEAD_HEADER, toRelay } from '../../model/net/relay';
import type { Settings } from '../../model/settings';
import { createRelayFinder, type RelayAccess } from './find-relay';
import { createPace } from './pace';
import { createSockets, type RelaySocket } from './relay-socket';
import { describe } from '../raw-exchange';
import { hostReply, relayedReply } from './relayed-reply';

/**
 * Makes one request through the relay, following no redirect. Resolves to undefined where there is no relay;
 * rejects with `relay-down` where there was one. `needed` is as for `RelayFinder.find`.
 */
export type RequestViaRelay = (request: FileRequest, needed: boolean) => Promise<Reply | undefined>;

/** A browser opens six connections to an address. The others are left for allowances. */
const PER_ADDRESS = 4;
/** What a socket brings is held in memory until it is read. */
const SOCKET_LEAD = 4 * MiB;

/** Builds the reply, or throws the relay's word on why there is none. Undefined where the relay did not answer. */
type Answer = (() => Reply) | undefined;

export function createRelayRoute(settings: () => Settings): RequestViaRelay {
  const finder = createRelayFinder(settings);
  const socketTo = createSockets();
  const busy = new Map<string, number>();
  /** Spare addresses that a forwarded port (a container, an SSH tunnel) leaves out of reach. */
  const closed = new Set<string>();

  /** The first with a connection free, so that a few requests reuse a few connections. */
  function pickSpare(spares: string[]): string | undefined {
    const load = (address: string): number => Math.floor((busy.get(address) ?? 0) / PER_ADDRESS);
    return spares.filter((address) => !closed.has(address)).sort((a, b) => load(a) - load(b))[0];
  }

  async function post(access: RelayAccess, request: FileRequest): Promise<Answer> {
    const { address, key } = access;
    const { signal } = request;
    signal.throwIfAborted();
    const others = busy.get(address) ?? 0;
    busy.set(address, others + 1);
    signal.addEventListener('abort', () => busy.set(address, busy.get(address)! - 1), { once: true });
    // With every connection waiting for an allowance, none could carry it.
    const pace = others <= PER_ADDRESS ? createPace(access, request.bytesPerSecond) : undefined;
    const body = JSON.stringify({ ...describe(request), allowance: pace?.first });
    const response = await fetch(address + FETCH_PATH, { ...toRelay(key), body, signal }).catch(
      () => undefined,
    );
    signal.throwIfAborted();
    return response?.headers.has(HEAD_HEADER)
      ? () => relayedReply(request, response, pace?.onRead)
      : undefined;
  }

  return async (request, needed) => {
    for (let attempt = 0; attempt < 3; attempt++) {
      const relay = await finder.find(needed);
      if (relay === 'absent') return undefined;
      if (relay === 'stopped') break;
      if ('unpaired' in relay) throw new ProblemError({ kind: 'relay-down', ...relay }, true);
      // After a restart the spare addresses are new, so they get a second try before the main one does.
      const address = (attempt < 2 && pickSpare(relay.spares)) || relay.address;
      const socket = attempt === 0 && mayBeSmall(request) && socketTo(relay);
      const answer = await (socket ? call(socket, relay, request) : post({ ...relay, address }, request));
      if (answer && attempt === 2) for (const spare of relay.spares) closed.add(spare);
      if (answer) return answer();
      finder.forget();
    }
    throw new ProblemError({ kind: 'relay-down' }, true);
  };
}

/** A later range belongs to a large file, and under a speed limit a request's cost does not matter. */
function mayBeSmall({ range, blobLength, bytesPerSecond }: FileRequest): boolean {
  return !range?.start && !blobLength && !bytesPerSecond;
}

async function call(socket: RelaySocket, access: RelayAccess, request: FileRequest): Promise<Answer> {
  const { signal } = request;
  signal.throwIfAborted();
  const pace = createPace(access, SOCKET_LEAD);
  const reply = await socket.request({ ...describe(request), allowance: pace.first }, signal);
  signal.throwIfAborted();
  return reply && (() => hostReply(request, reply.head, reply, pace.onRead));
}
