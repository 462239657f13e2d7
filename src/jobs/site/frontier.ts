import { MiB, type Bytes } from '../../lib/bytes';
import type { Reap } from '../../model/jobs/reap';
import {
  copiesOf,
  countedAs,
  isExported,
  isPastLimit,
  type Address,
  type Link,
  type ReapCounts,
} from '../../model/jobs/reap-address';
import { transition, type StatusEvent } from '../../model/status';
import type { AddressChange } from '../../storage/sites';
import { Mutex } from '../../lib/waiting';
import { jointSign } from './links/actions';
import type { ReapPorts } from './ports';
import { isListed, listsOnePage, reasonToSkip } from './links/scope';

/** However low the limit of addresses, this many skipped ones are still listed. */
const LEAST_SKIPPED = 20_000;
/** What may wait for a commit before the crawl waits for the store. */
const BACKLOG = { addresses: 5000, bytes: 16 * MiB };

/** A reap's addresses while it is worked on, and their one writer. Changes take effect at once, and `flush` stores them. */
export class Frontier {
  private onWaiting?: (address: Address) => void;
  private readonly addresses = new Map<string, Address>();
  private readonly counts: ReapCounts = {};
  /** By path, how many of its queries this run has met. */
  private readonly queries = new Map<string, number>();
  private readonly commits = new Mutex();
  private unstored = new Map<string, AddressChange>();
  private unstoredBytes = 0;
  private lastId = 0;

  private constructor(
    private readonly ports: ReapPorts,
    public reap: Reap,
  ) {}

  static async open(ports: ReapPorts, reap: Reap): Promise<Frontier> {
    const frontier = new Frontier(ports, reap);
    for (const address of await ports.store.addresses(reap.id)) frontier.set(address.url, address);
    return frontier;
  }

  readonly get = (url: string): Address | undefined => this.addresses.get(url);

  /** `listener` hears of each address that comes to wait for a visit, in place of the one before. */
  watch(listener: ((address: Address) => void) | undefined): void {
    this.onWaiting = listener;
  }

  all(): Address[] {
    return [...this.addresses.values()];
  }

  get hasChanges(): boolean {
    return this.unstored.size > 0;
  }

  get isBacklogged(): boolean {
    return this.unstored.size > BACKLOG.addresses || this.unstoredBytes > BACKLOG.bytes;
  }

  note(changes: Partial<Reap>): void {
    this.reap = { ...this.reap, ...changes };
  }

  move(event: StatusEvent, heldAt?: string): void {
    this.note({ status: transition(this.reap.status, event), heldAt });
  }

  /** `bytes` are those of its new copy. */
  put(address: Address, bytes?: Bytes): void {
    const { url, copy, before } = address;
    const replaced = copiesOf(this.get(url)).find(
      ({ sha256 }) => sha256 === before && sha256 !== copy?.sha256,
    );
    this.change(url, replaced || address.replaced ? { ...address, replaced } : address, bytes);
    if (!address.outcome) this.onWaiting?.(address);
  }

  /** Settles which of two versions stays: the one that this run found, or the one that it replaced. */
  keepOnly(version: 'copy' | 'replaced'): void {
    for (const address of this.all())
      if (address.replaced)
        this.change(address.url, { ...address, copy: address[version], replaced: undefined });
  }

  /**
   * Every run starts as a first one does, with nothing but the start. What is stored only spares requests. After a
   * finished run, its export becomes what this one is compared with. With `keepsReport`, the changes that the last
   * run found are still reported.
   */
  begin(afterFinishedRun: boolean, keepsReport = false): void {
    const { start, options, fast } = this.reap;
    for (const address of this.all()) {
      const { reap, id, url, role, depth, guessed, action, copy, replaced, fetching, links, movedTo } =
        address;
      const before = afterFinishedRun
        ? isExported(address)
          ? address.copy.sha256
          : undefined
        : address.before;
      const wasRead = afterFinishedRun && !address.problem && address.outcome !== 'unreached';
      const earlier = wasRead ? (links ?? movedTo) && { links, movedTo } : address.earlier;
      const reported = !keepsReport ? undefined : afterFinishedRun ? countedAs(address) : address.reported;
      const isPicked = role === 'picked' && listsOnePage(options);
      const remembered: Address = {
        ...{
          reap,
          id,
          url,
          depth,
          guessed,
          action,
          before,
          replaced,
          reported,
          earlier: earlier || undefined,
        },
        role: role === 'start' || (role === 'picked' && !isPicked) ? 'link' : role,
        outcome: isPicked ? undefined : 'unreached',
        copy: copy && { ...copy, checked: fast && copy.checked },
        fetching: fetching && { ...fetching, checked: fast && fetching.checked },
      };
      this.change(url, (copy ?? fetching ?? before ?? earlier) || isPicked ? remembered : undefined);
    }
    this.note({
      root: start,
      importPrefixes: undefined,
      importAliases: undefined,
      needsServer: undefined,
      isOverLimit: undefined,
    });
    this.add({ url: start, role: 'start', depth: 0 });
  }

  /** Takes in a link, and returns its address unless there is no room for it. */
  add(link: Link): Address | undefined {
    const known = this.get(link.url);
    const isReached = known && known.outcome !== 'unreached' && !known.orphan;
    const address = isReached ? this.reconsidered(link, known) : this.admitted(link);
    if (address && address !== known) this.put(address);
    return address;
  }

  /** The record for a link that nothing has been made of, with whatever is stored for it. */
  recordOf(link: Link): Address {
    const { id = this.lastId + 1, copy, fetching, before, earlier, reported } = this.get(link.url) ?? {};
    return { ...link, reap: this.reap.id, id, copy, fetching, before, earlier, reported };
  }

  /** Stores all changes in one transaction, so that a page, its outcome and its links are never apart. */
  flush(): Promise<void> {
    return this.commits.run(async () => {
      const changes = this.unstored;
      this.unstored = new Map();
      this.unstoredBytes = 0;
      const counts = { ...this.counts };
      try {
        await this.ports.store.commit({ ...this.reap, counts }, [...changes.values()]);
      } catch (error) {
        const later = this.unstored;
        this.unstored = changes;
        for (const [url, change] of later) this.remember(url, change);
        this.unstoredBytes = Infinity;
        throw error;
      }
      this.note({ counts });
      const released = [...changes.values()].flatMap(({ was, now }) =>
        downloadsOf(was).filter((key) => !downloadsOf(now).includes(key)),
      );
      if (released.length > 0) await this.ports.engine.release(this.reap.id, released);
    });
  }

  private admitted(link: Link): Address | undefined {
    const { options } = this.reap;
    const { skipped = 0 } = this.counts;
    const taken = Object.values(this.counts).reduce((sum, count) => sum + count, 0) - skipped;
    const isFull = taken >= options.maxAddresses && link.role !== 'start';
    const isEndless = (this.queries.get(queriedPathOf(link.url)) ?? 0) >= options.maxQueries;
    const reason =
      reasonToSkip(this.reap, link) ?? (isFull ? 'addresses' : isEndless ? 'queries' : undefined);
    const address = this.recordOf(link);
    if (reason === 'addresses' && !link.guessed) this.note({ isOverLimit: true });
    if (reason) {
      const hasRoom = this.get(link.url) ?? skipped < Math.max(options.maxAddresses, LEAST_SKIPPED);
      return hasRoom ? { ...address, outcome: 'skipped', reason } : undefined;
    }
    const isOffer = (link.role === 'link' || link.role === 'part') && !link.hops && listsOnePage(options);
    return isOffer && (link.isPlaylist || isListed(options, new URL(link.url)))
      ? { ...address, outcome: 'listed' }
      : address;
  }

  /** An address ends up with its best claim, in whatever order its links are found. */
  private reconsidered(link: Link, known: Address): Address {
    const { outcome, reason } = known;
    const video = { title: known.title ?? link.title, isPlaylist: known.isPlaylist || link.isPlaylist };
    if (link.role === 'picked') return outcome === 'listed' ? this.recordOf({ ...link, ...video }) : known;
    // A site that hands out a session redirects back to where the visitor came from.
    if (outcome === 'moved' && link.hops) return this.recordOf({ ...link, from: known.from });
    // A page needs its parts wherever they live, so that role outranks a plain link.
    const role =
      known.role === 'link' && link.role !== 'link' && link.role !== 'robots' ? link.role : known.role;
    const depth = Math.min(link.depth, known.depth);
    const guessed = known.guessed && link.guessed;
    // Neither a guess nor a redirect shows that the address is an ordinary page.
    const action = link.guessed || link.hops ? known.action : jointSign(known.action, link.action);
    const isCleared = reason === 'action' && known.action && !action;
    const isBetter = role !== known.role || depth < known.depth || isCleared;
    const needsFile = known.needsFile && link.needsFile;
    if (!isBetter)
      return guessed === known.guessed && needsFile === known.needsFile && action === known.action
        ? known
        : { ...known, guessed, needsFile, action };
    const claim = {
      url: link.url,
      from: known.from,
      hops: known.hops,
      role,
      depth,
      guessed,
      needsFile,
      action,
      ...video,
    };
    if (outcome === 'listed' || known.problem || isPastLimit(reason)) return { ...known, ...claim };
    const stillSkipped = reasonToSkip(this.reap, claim);
    return { ...this.recordOf(claim), ...(stillSkipped && { outcome: 'skipped', reason: stillSkipped }) };
  }

  private change(url: string, now: Address | undefined, bytes?: Bytes): void {
    this.remember(url, { was: this.get(url), now, bytes });
    this.unstoredBytes += bytes?.length ?? 0;
    this.set(url, now);
  }

  private remember(url: string, { was, now, bytes }: AddressChange): void {
    const earlier = this.unstored.get(url);
    // Bytes are stored under their copy's hash, so those of a copy that has been withdrawn must not follow.
    const waiting = earlier?.now?.copy?.sha256 === now?.copy?.sha256 ? earlier?.bytes : undefined;
    this.unstored.set(url, { was: earlier ? earlier.was : was, now, bytes: bytes ?? waiting });
  }

  private set(url: string, address: Address | undefined): void {
    this.count(this.get(url), -1);
    this.count(address, 1);
    if (address) this.addresses.set(url, address);
    else this.addresses.delete(url);
    this.lastId = Math.max(this.lastId, address?.id ?? 0);
  }

  private count(address: Address | undefined, by: number): void {
    const key = address && countedAs(address);
    if (!key) return;
    this.counts[key] = (this.counts[key] ?? 0) + by;
    const path = queriedPathOf(address.url);
    if (path && key !== 'skipped') this.queries.set(path, (this.queries.get(path) ?? 0) + by);
  }
}

/** Empty for an address without a query. */
function queriedPathOf(url: string): string {
  return url.slice(0, url.indexOf('?') + 1);
}

function downloadsOf(address: Address | undefined): string[] {
  return [...copiesOf(address), address?.fetching].flatMap((held) => held?.download ?? []);
}
