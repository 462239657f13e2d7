import type { Bytes } from '../../lib/bytes';
import { withReap, type Group } from '../../model/jobs/group';
import type { Reap } from '../../model/jobs/reap';
import type { Address } from '../../model/jobs/reap-address';
import { bodyKeysOf, holdsBody, newBodyKey, outdatedBodies, tallyAfter, type BodyKey } from '../site-changes';
import type { SiteStore } from '../sites';
import { inKeyOrder, tableIn } from './tables';

export class Sites {
  readonly reaps = new Map<string, Reap>();
  /** By reap and URL. */
  readonly addresses = new Map<string, Map<string, Address>>();
  /** By URL and hash. */
  readonly bodies = new Map<string, Map<string, () => Bytes | undefined>>();
  /** Takes a body in, and gives what reads a copy of it. A host may keep them elsewhere. */
  keep = (bytes: Bytes): (() => Bytes | undefined) => {
    const kept = new Uint8Array(bytes);
    return () => kept.slice();
  };

  store(groups: Map<string, Group>, onGroups: (groups: Group[]) => void): SiteStore {
    return {
      reap: async (id) => this.reaps.get(id),
      reaps: async () => [...this.reaps.values()],
      addresses: async (id) => structuredClone(inKeyOrder(this.addresses.get(id))),
      body: async (url, sha256) => this.bodies.get(url)?.get(sha256)?.(),
      sweep: async () => {
        for (const id of this.reaps.keys()) {
          if (groups.has(id)) continue;
          const held = inKeyOrder(this.addresses.get(id)).flatMap(bodyKeysOf);
          for (const table of [this.reaps, this.addresses]) table.delete(id);
          this.dropUnheld(held);
        }
      },
      commit: async (reap, changes) => {
        const stored = groups.get(reap.id);
        if (!stored) return;
        const addresses = tableIn(this.addresses, reap.id);
        for (const change of changes) {
          const { was, now, bytes } = change;
          if (now) addresses.set(now.url, structuredClone(now));
          else if (was) addresses.delete(was.url);
          const key = newBodyKey(change);
          if (key && bytes) tableIn(this.bodies, key[0]).set(key[1], this.keep(bytes));
        }
        this.dropUnheld(outdatedBodies(changes));
        this.reaps.set(reap.id, structuredClone(reap));
        const group = withReap(
          { ...stored, tally: tallyAfter(stored.tally, changes) },
          this.reaps.get(reap.id)!,
        );
        groups.set(reap.id, group);
        onGroups([group]);
      },
      async announce(reap) {
        const group = groups.get(reap.id);
        if (group) onGroups([withReap(group, reap)]);
      },
    };
  }

  private dropUnheld(keys: BodyKey[]): void {
    for (const [url, sha256] of keys) {
      if ([...this.addresses.values()].some((addresses) => holdsBody(addresses.get(url), sha256))) continue;
      const versions = this.bodies.get(url);
      if (versions?.delete(sha256) && versions.size === 0) this.bodies.delete(url);
    }
  }
}
