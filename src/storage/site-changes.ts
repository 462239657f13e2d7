// What a change of addresses means for a site's small files, in any storage.
import type { Tally } from '../model/jobs/group';
import { copiesOf, type Address, type Copy } from '../model/jobs/reap-address';
import type { AddressChange } from './sites';
import { countedFile } from './tally';

/** Sites share a body for as long as they have the same version of it. */
export type BodyKey = [url: string, sha256: string];

export function bodyKeysOf(address: Address | undefined): BodyKey[] {
  return copiesOf(address).flatMap(({ download, sha256 }): BodyKey[] =>
    address && !download ? [[address.url, sha256]] : [],
  );
}

export function holdsBody(address: Address | undefined, sha256: string): boolean {
  return bodyKeysOf(address).some(([, held]) => held === sha256);
}

/** Where the change's `bytes` go. */
export function newBodyKey({ now }: AddressChange): BodyKey | undefined {
  const body = bodyOf(now);
  return now && body && [now.url, body.sha256];
}

/** The bodies that this site no longer needs. */
export function outdatedBodies(changes: readonly AddressChange[]): BodyKey[] {
  return changes.flatMap(({ was, now }) => bodyKeysOf(was).filter(([, sha256]) => !holdsBody(now, sha256)));
}

export function tallyAfter(tally: Tally, changes: readonly AddressChange[]): Tally {
  return changes.reduce((sum, { was, now }) => counted(counted(sum, bodyOf(was), -1), bodyOf(now), 1), tally);
}

function bodyOf(address: Address | undefined): Copy | undefined {
  return address?.copy?.download ? undefined : address?.copy;
}

function counted(tally: Tally, body: Copy | undefined, sign: 1 | -1): Tally {
  if (!body) return tally;
  return countedFile(
    tally,
    { state: 'complete', proof: body.proof, stored: body.size, total: body.size },
    sign,
  );
}
