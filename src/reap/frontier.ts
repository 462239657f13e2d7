import { originOf, type Address, type Reap, type ReapCounts } from '../model/reap';
import type { ReapStore } from '../model/reap-store';
import { Recent } from './recent';
import { isListed, reasonToSkip } from './scope';

const REMEMBERED = 20_000;

interface Change {
  settled?: Address;
  /** Forgotten, as if it had never been found. */
  dropped?: Address;
  found: readonly Address[];
}

/** The one writer of a reap's record and addresses. Changes that arrive during a commit share the next one. */
export class Frontier {
  /** Hears of each origin that has gained an address. */
  onWork?: (origin: string) => void;
  /** The least depth at which a link was offered, which spares the store the links that every page repeats. */
  private offered = new Recent<number>(REMEMBERED);
  private queries = new Recent<number>(REMEMBERED);
  private last: Promise<unknown> = Promise.resolve();
  private next?: { changes: Change[]; done: Promise<void> };

  constructor(
    private readonly store: ReapStore,
    public reap: Reap,
  ) {}

  /** Takes effect now, and is stored with the next commit. */
  note(changes: Partial<Reap>): void {
    this.reap = { ...this.reap, ...changes };
  }

  update(changes: Partial<Reap>): Promise<void> {
    this.note(changes);
    return this.commit({ found: [] });
  }

  /** Like `update`, but where not even that can be stored, the user still hears of it. */
  show(changes: Pick<Reap, 'state' | 'problem'>): Promise<void> {
    return this.update(changes)
      .catch(() => this.store.announce(this.reap))
      .catch(() => undefined);
  }

  /** Stores what became of an address together with the links that it gave. */
  commit(change: Change): Promise<void> {
    if (!this.next) {
      const changes: Change[] = [];
      const done = this.last.then(() => this.write(changes));
      this.last = done.catch(() => this.forget());
      this.next = { changes, done };
    }
    this.next.changes.push(change);
    return this.next.done;
  }

  private forget(): void {
    this.offered = new Recent(REMEMBERED);
    this.queries = new Recent(REMEMBERED);
  }

  private async write(changes: Change[]): Promise<void> {
    this.next = undefined;
    const settled = changes.flatMap((change) => change.settled ?? []);
    const found = changes.flatMap((change) => change.found).filter((address) => this.isNews(address));
    const urls = [...new Set([...settled, ...found].map(({ url }) => url))];
    const stored = await this.store.addresses(this.reap.id, urls);
    const known = new Map(urls.map((url, index) => [url, stored[index]]));
    const written = new Map<string, Address>();
    const counts = { ...this.reap.counts };
    const put = (address: Address): void => {
      count(counts, known.get(address.url), -1);
      count(counts, address, 1);
      known.set(address.url, address);
      written.set(address.url, address);
    };
    const dropped = changes.flatMap((change) => change.dropped ?? []);
    for (const address of dropped) count(counts, address, -1);
    settled.forEach(put);
    for (const address of found) {
      const admitted = await this.admit(address, known.get(address.url), counts);
      if (admitted) put(admitted);
    }
    await this.store.commit({ ...this.reap, counts }, [...written.values()], dropped);
    this.note({ counts });
    for (const { url, outcome } of written.values()) if (!outcome) this.onWork?.(originOf(url));
  }

  private isNews({ url, role, depth, hops }: Address): boolean {
    const key = `${role} ${url}`;
    if (!hops && depth >= (this.offered.get(key) ?? Infinity)) return false;
    this.offered.set(key, depth);
    return true;
  }

  /** The record that a link leads to, unless the one that is there stands. */
  private async admit(
    found: Address,
    known: Address | undefined,
    counts: ReapCounts,
  ): Promise<Address | undefined> {
    const { options } = this.reap;
    const reason = reasonToSkip(this.reap, found);
    if (known) return reason ? undefined : reconsidered(found, known);

    const { skipped = 0 } = counts;
    const taken = Object.values(counts).reduce((sum, count) => sum + count, 0) - skipped;
    const isFull = taken >= options.maxAddresses && found.role !== 'start';
    const limit = reason ?? (isFull ? 'addresses' : await this.queryLimit(found.url));
    if (limit)
      return skipped < Math.max(options.maxAddresses, REMEMBERED)
        ? { ...found, outcome: 'skipped', reason: limit }
        : undefined;
    const isOffer =
      (found.role === 'link' || found.role === 'part') &&
      !found.hops &&
      isListed(options, new URL(found.url));
    return isOffer ? { ...found, outcome: 'listed' } : found;
  }

  private async queryLimit(url: string): Promise<'queries' | undefined> {
    if (!url.includes('?')) return undefined;
    const path = url.slice(0, url.indexOf('?') + 1);
    const taken = this.queries.get(path) ?? (await this.store.countFrom(this.reap.id, path));
    this.queries.set(path, taken + 1);
    return taken >= this.reap.options.maxQueries ? 'queries' : undefined;
  }
}

/** An address that is found again may have a better claim than it had. */
function reconsidered(found: Address, known: Address): Address | undefined {
  const again = { ...found, from: known.from ?? found.from, kept: known.kept };
  if (found.role === 'picked') return known.outcome === 'listed' ? again : undefined;
  if (!known.outcome) {
    // A page needs its parts wherever they live, so that role outranks a plain link.
    const role = known.role === 'link' && found.role === 'part' ? 'part' : known.role;
    const depth = Math.min(found.depth, known.depth);
    return role === known.role && depth === known.depth ? undefined : { ...known, role, depth };
  }
  // A site that hands out a session redirects back to where the visitor came from.
  if (known.outcome === 'moved') return found.hops ? again : undefined;
  const wasOutside = known.reason === 'scope' || known.reason === 'depth';
  const isNowNeeded = found.role === 'part' && known.role === 'link' && known.outcome === 'skipped';
  return wasOutside || isNowNeeded ? again : undefined;
}

function count(counts: ReapCounts, address: Address | undefined, by: number): void {
  const key = address && (address.outcome ?? 'waiting');
  if (key) counts[key] = (counts[key] ?? 0) + by;
}
