import type { Source } from '../model/download';
import { sizeOf, type Range } from '../model/range';
import type { Connections } from './connections';
import type { Context } from './context';
import { neededOf, trustedOf } from './coverage';
import type { Host } from './hosts';
import type { Lane, LanePlan } from './lane';
import { usableSources } from './mirrors';
import { fairSpan, nextRange, rangeToAsk, takeOver, taperedSpan } from './planner';
import type { Vault } from './vault';

/** A connection's speed means little before it has run this long. */
const SETTLED_MS = 1000;

interface Assignment extends LanePlan {
  /** The lane that gives up the end of its claim for this one. */
  relieves?: Lane;
}

/** Gives each source that may take another request its next one. */
export class Dispatcher {
  /** Lanes that claimed all that was left, before it was known that the file can be split. */
  private readonly greedy = new WeakSet<Lane>();

  constructor(
    private readonly context: Context,
    private readonly vault: Vault,
    private readonly connections: Connections,
  ) {}

  /** Sources that may be asked now, a standby only where there is no other. */
  readySources(): number[] {
    const now = this.context.clock.now();
    const ready = usableSources(this.vault.download).filter(
      (index) => this.connections.attemptsOf(index).notBefore <= now,
    );
    const regular = ready.filter((index) => !this.connections.attemptsOf(index).standby);
    return regular.length || this.connections.lanes.size ? regular : ready.slice(0, 1);
  }

  /** `spare` connections are left for other uses. */
  dispatch(refused: Set<Host>, spare: number): void {
    const { connections } = this;
    for (let opened = true; opened;) {
      opened = false;
      for (const source of this.readySources()) {
        if (connections.on(source).length >= Math.max(1, connections.hostOf(source).limit - spare) && spare)
          continue;
        const plan = this.mayOpen(source) && this.assign(source);
        const lane = plan && connections.open(plan, refused);
        if (!lane) continue;
        opened = true;
        if (plan.purpose === 'probe') lane.attempts.probed = true;
        else if (!this.splits(source)) this.greedy.add(lane);
        if (plan.relieves) relieve(plan.relieves, plan.claim.start);
      }
    }
  }

  private mayOpen(source: number): boolean {
    const { lanes } = this.connections;
    const { failures, mostConnections } = this.connections.attemptsOf(source);
    const own = this.connections.on(source);
    const { version, problem } = this.vault.download;
    if (lanes.size && (!version || problem?.kind === 'storage-full')) return false;
    if ([...lanes].some(({ paying }) => paying) || own.length >= mostConnections) return false;
    // A source that is failing is tried one request at a time.
    return !failures || own.every(({ delivering }) => delivering);
  }

  private assign(index: number): Assignment | undefined {
    const { download } = this.vault;
    const { tuning } = this.context;
    const source = download.sources[index] as Source;
    const attempts = this.connections.attemptsOf(index);
    const needed = neededOf(download);
    const [first] = needed;
    if (!first) return undefined;
    const alone = this.connections.lanes.size === 0;
    const fetch = (claim: Range): Assignment => {
      const asked = rangeToAsk(claim, trustedOf(download), download.total, tuning.overlap);
      return { purpose: 'fetch', source: index, claim, asked };
    };

    if (source.ceiling === 'whole' || (attempts.plainNext && alone)) {
      return alone ? { purpose: 'fetch', source: index, claim: { start: 0, end: Infinity } } : undefined;
    }
    const longest = this.connections.longestSpan(index);
    if (this.splits(index)) {
      this.trimGreedy(longest);
      const claims = [...this.connections.lanes].map(({ claim }) => claim);
      const claim = nextRange(needed, claims, (unclaimed) => Math.min(longest, this.span(unclaimed)), tuning);
      if (claim) return fetch(claim);
      const relief = longest === Infinity ? this.relief(index) : undefined;
      return relief && { ...fetch(relief.claim), relieves: relief.lane };
    }
    if (alone) {
      // Only a request for "the rest" shows the length where Content-Range is hidden.
      const seeksLength =
        download.total === undefined &&
        source.hidesPosition &&
        !source.understates &&
        attempts.span === Infinity;
      const plan = fetch({
        start: first.start,
        end: seeksLength ? first.end : Math.min(first.end, first.start + longest),
      });
      // The plainest kind of range, for a server that gets others wrong.
      return longest === Infinity && plan.asked ? { ...plan, asked: { ...plan.asked, end: Infinity } } : plan;
    }
    const { total } = download;
    const worthProbing =
      total !== undefined && !source.ceiling && !attempts.probed && sizeOf(needed) >= 2 * tuning.minRange;
    if (!worthProbing || !source.ranges) return undefined;
    return {
      purpose: 'probe',
      source: index,
      claim: { start: total, end: total },
      asked: { start: total - tuning.overlap, end: Infinity },
    };
  }

  /** The file's length is sure enough, and the source's ranges are trusted enough, to fetch it in parts. */
  private splits(index: number): boolean {
    const { total, totalConfirmed, sources, version } = this.vault.download;
    const { ranges = 'parallel' } = sources[index] as Source;
    const lengthIsSure = totalConfirmed || !sources.some(({ hidesPosition }) => hidesPosition);
    return version !== undefined && total !== undefined && ranges === 'parallel' && lengthIsSure;
  }

  private span(unclaimed: number, busy = this.connections.lanes.size): number {
    const hosts = new Set(usableSources(this.vault.download).map((index) => this.connections.hostOf(index)));
    const connections = [...hosts].reduce((sum, { limit }) => sum + limit, 0);
    const { tuning } = this.context;
    const fair = fairSpan(unclaimed, connections, connections - busy, tuning);
    const tapers = this.vault.download.checksum && ![...hosts].some(({ delayMs }) => delayMs);
    return tapers ? Math.min(fair, taperedSpan(unclaimed, connections, tuning)) : fair;
  }

  private trimGreedy(longest: number): void {
    const { total = Infinity } = this.vault.download;
    for (const lane of this.connections.lanes) {
      if (!lane.delivering || !this.greedy.delete(lane)) continue;
      const { start } = lane.claim;
      const end = Math.min(total, lane.claim.end);
      const share = Math.max(lane.position, start + Math.min(longest, this.span(end - start, 0)));
      lane.claim = {
        start,
        end: end - share < Math.min(longest, this.context.tuning.minRange) ? end : share,
      };
    }
  }

  private relief(index: number): { lane: Lane; claim: Range } | undefined {
    const now = this.context.clock.now();
    const attempts = this.connections.attemptsOf(index);
    const { total = Infinity } = this.vault.download;
    if (total < this.context.tuning.minRange) return undefined;
    const settled = (lane: Lane): boolean =>
      now - lane.startedAt > SETTLED_MS + (lane.delivering ? 1 : 4) * lane.attempts.latencyMs;
    const busy = [...this.connections.lanes]
      // Where nothing has arrived since a lane began, a new one would fare no better: that is a stall.
      .filter(
        (lane) =>
          lane.purpose === 'fetch' &&
          !lane.stopped &&
          settled(lane) &&
          this.connections.lastGainAt > lane.startedAt,
      )
      .map((lane) => ({
        lane,
        speed: lane.meter.speed(now),
        rest: { start: Math.max(lane.position, lane.claim.start), end: Math.min(total, lane.claim.end) },
      }));
    const speed = Math.max(
      attempts.speed,
      ...busy.filter(({ lane }) => lane.source === index).map((pace) => pace.speed),
    );
    const taken = takeOver(
      busy,
      speed || this.connections.speed,
      attempts.latencyMs + 100,
      this.context.tuning,
    );
    return taken && { lane: taken.from.lane, claim: { start: taken.at, end: taken.from.rest.end } };
  }
}

function relieve(lane: Lane, at: number): void {
  lane.claim = { start: lane.claim.start, end: at };
  if (at <= Math.max(lane.position, lane.claim.start)) lane.stop('released');
}
