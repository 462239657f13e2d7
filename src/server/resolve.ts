import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { mayConnect, type AllowedHost, type Target } from './address-rules';

export class RefusedTarget extends Error {}

/** The target's addresses that the relay may connect to. There is at least one. */
export async function resolveAllowed(
  target: Target,
  allowed: readonly AllowedHost[],
): Promise<LookupAddress[]> {
  const addresses = await lookup(target.hostname, { all: true });
  const permitted = addresses.filter(({ address }) => mayConnect(target, address, allowed));
  if (permitted.length === 0) throw new RefusedTarget(`${target.hostname} is not a public address`);
  return permitted;
}

/** Hands a socket the addresses that were judged, so that a second DNS answer cannot lead it elsewhere. */
export function connectOnlyTo(addresses: LookupAddress[]): {
  lookup: LookupFunction;
  autoSelectFamily: true;
} {
  return {
    autoSelectFamily: true,
    lookup: (_name, _options, done) => process.nextTick(done, null, addresses),
  };
}
