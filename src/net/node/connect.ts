import { lookup } from 'node:dns/promises';
import { connect, isIP, type Socket } from 'node:net';
import { isPlaceholder, mayConnect, type AddressRules, type Target } from './address-rules';
import { RelayError } from './failure';

/** The head start of each address over the next (RFC 8305). */
const STAGGER_MS = 250;
/** Short of the app's own patience, so that the browser still gets its turn. */
const CONNECT_TIMEOUT_MS = 12_000;

export type Resolver = (hostname: string) => Promise<string[]>;

export const resolveName: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address);

/** The target's addresses that the relay may connect to. There is at least one. */
export async function resolveAllowed(
  target: Target,
  rules: AddressRules,
  resolve = resolveName,
): Promise<string[]> {
  const addresses = await resolve(target.hostname);
  const standsIn = (address: string): boolean => isPlaceholder(address) && !isIP(target.hostname);
  const permitted = addresses.filter(
    (address) =>
      mayConnect(target, address, rules.allowedHosts) || (rules.allowPlaceholders && standsIn(address)),
  );
  if (permitted.length > 0) return permitted;
  throw new RelayError(addresses.some(standsIn) ? 'placeholder-address' : 'refused');
}

/**
 * Connects to whichever address answers first. Node's own race drops an attempt when it starts the next, and so
 * never reaches a distant host whose other address is unusable.
 */
export function connectToAny(
  addresses: string[],
  port: number,
  signal: AbortSignal,
  open: (port: number, address: string) => Socket = connect,
): Promise<Socket> {
  signal.throwIfAborted();
  const waiting = alternateFamilies(addresses);
  const attempts = new Set<Socket>();
  return new Promise((resolve, reject) => {
    const stagger = setInterval(startNext, STAGGER_MS);
    const timeout = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
    signal.addEventListener('abort', giveUp);

    function finish(): void {
      clearInterval(stagger);
      clearTimeout(timeout);
      signal.removeEventListener('abort', giveUp);
      for (const socket of attempts) socket.destroy();
      waiting.length = 0;
    }

    function giveUp(): void {
      finish();
      reject(new RelayError('unreachable'));
    }

    function startNext(): void {
      const address = waiting.shift();
      if (!address) return attempts.size === 0 ? giveUp() : undefined;
      const socket = open(port, address);
      attempts.add(socket);
      socket.on('error', () => attempts.delete(socket) && startNext());
      socket.once('connect', () => {
        attempts.delete(socket);
        finish();
        resolve(socket.setNoDelay());
      });
    }
    startNext();
  });
}

function alternateFamilies(addresses: string[]): string[] {
  const isLikeFirst = (address: string): boolean => address.includes(':') === addresses[0]?.includes(':');
  const [first, second] = [
    addresses.filter(isLikeFirst),
    addresses.filter((address) => !isLikeFirst(address)),
  ];
  return addresses.flatMap((_, index) => [first[index] ?? [], second[index] ?? []].flat());
}
