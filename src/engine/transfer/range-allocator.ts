import { isWantedWhole } from '../../model/asks';
import { checksumOf, hasHashes, type Source } from '../../model/download';
import { savesWhenDone } from '../../model/when-done';
import { clipRanges, sizeOf, subtractRanges, unionOf, type Range, type RangeSet } from '../../lib/range';
import type { Context } from '../context';
import type { Host } from '../http/hosts';
import { neededOf, needsOneReply, trustedOf } from '../stored/coverage';
import { usableSources } from '../stored/sources';
import type { StoredDownload } from '../stored/stored-download';
import { isAwaited, isUrgent, lackingOf, OPENING } from '../stored/wanted';
import { sampleSize } from '../verify/sample';
import type { Connections } from './connections';
import type { RangeRequest, RequestPlan } from './range-request';
import { fairSpan, nextGap, partOf, rangeToAsk, stretchOf, takeOver, taperedSpan } from './range-sizes';
import { mayNotLast, widestClaim } from './safety';
import type { StoreLoad } from './store-load';

/** A connection's speed means little before it has run this long. */
const SETTLED_MS = 1000;
/** A reply that the speed limit has not held back for this long cannot reach the limit by itself. */
const BELOW_LIMIT_MS = 2000;

/** A player jumps about in bursts, and a request that is begun between two jumps would only be stopped. */
const BETWEEN_JUMPS_MS = 300;
/** For this long after a reader has lacked bytes, ranges are so short that its next ask need not stop them. */
const READER_RETURNS_MS = 30_000;

/** In this time a large file's first reply shows whether it outruns the store. */
const FIRST_LOOK_MS = 400;
/** So many chunks a second can be streamed, unless a save follows them. */
const STREAMED_CHUNKS = 11;
/** Hosts end a reply that is not read, some after 20 seconds. */
const RESERVE_MS = 15_000;

interface Assignment extends RequestPlan {
  /** The request that gives up the end of its claim for this one. */
  relieves?: RangeRequest;
  /** Where its own share ends, if it claims more than that. */
  shareEnd?: number;
}

/**
 * Gives each source that may take another request its next one. One request asks for the rest of the file, and the
 * others take their ranges from the far end of its claim. So it can stay open, in case the link stops working,
 * without meeting bytes that they have fetched. While an ask lacks bytes, those are all that is given out.
 */
export class RangeAllocator {
  /** Where a request's own share ends. What it claims beyond that may be given to others. */
  private readonly shareEnds = new WeakMap<RangeRequest, number>();
  /** Paced requests that have proved too slow to fill the speed limit, so that others may run beside them. */
  private readonly belowLimit = new WeakSet<RangeRequest>();
  private awaitedAt = -Infinity;
  private urgentAt = -Infinity;

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
    private readonly connections: Connections,
    private readonly load: StoreLoad,
  ) {}

  /** Sources that may be asked now, a standby only where there is no other. */
  readySources(): number[] {
    const now = this.context.clock.now();
    const ready = usableSources(this.stored.download).filter(
      (index) => this.connections.healthOf(index).notBefore <= now,
    );
    const regular = ready.filter((index) => !this.connections.healthOf(index).standby);
    return regular.length || this.connections.requests.size ? regular : ready.slice(0, 1);
  }

  /** `spare` connections are left for other uses. */
  allocate(refused: Set<Host>, spare: number): void {
    const { connections } = this;
    for (const request of connections.requests) {
      if (!request.delivering || request.stopped || request.purpose !== 'fetch') continue;
      if (request.isReserve) continue;
      const makesWay = connections.requests.size > 2 && this.goesInOrder(request.source);
      const claim = makesWay
        ? this.shareOf(request, Infinity)
        : widestClaim(this.stored.download, request, connections.requests, this.context.tuning.overlap);
      if (claim.end === request.claim.end) continue;
      request.reclaim(claim);
      if (makesWay) request.keepInReserve();
    }
    const jumps = this.makeWayForAsks();
    if (!jumps && this.context.clock.now() < this.urgentAt + BETWEEN_JUMPS_MS) return;
    // Any other request may be refused, which is harmless only once a held reply is being read.
    const awaitsHeld = [...connections.requests].some(({ isHeld, delivering }) => isHeld && !delivering);
    if (
      awaitsHeld ||
      (!jumps && (this.oneReplyFillsLimit() || this.repliesFillStore() || this.awaitsFirstLook()))
    )
      return;
    for (let opened = true; opened;) {
      opened = false;
      for (const source of this.readySources()) {
        if (connections.on(source).length >= Math.max(1, connections.hostOf(source).limit - spare) && spare)
          continue;
        const plan = this.mayOpen(source) && this.assign(source);
        const request = plan && connections.open(plan, refused);
        if (!request) continue;
        if (plan.paced || plan.isHeld) return;
        opened = true;
        if (plan.purpose === 'probe') request.health.choose({ probed: true });
        else if (this.splits(source)) this.shareEnds.set(request, plan.shareEnd ?? plan.claim.end);
        plan.relieves?.reclaim({ start: plan.relieves.claim.start, end: plan.claim.start });
        if (this.goesInOrder(source)) plan.relieves?.keepInReserve();
      }
    }
  }

  /** Ends the requests that would not bring asked bytes soon, since they share the link. True if any are lacking. */
  private makeWayForAsks(): boolean {
    const { download } = this.stored;
    const asks = lackingOf(download);
    // After a seek, the earlier ask is about to be withdrawn.
    const urgent = isUrgent(download);
    if (urgent) this.urgentAt = this.context.clock.now();
    if (isAwaited(download)) this.awaitedAt = this.context.clock.now();
    const lacking = unionOf(asks.slice(0, urgent ? 1 : undefined).flat());
    if (!lacking.length) return false;
    for (const request of this.connections.requests) {
      const { purpose, stopped, source, position, reach, claim, take, meter } = request;
      if (purpose !== 'fetch' || stopped || take?.whole || !this.splits(source)) continue;
      const soon = position + Math.max(this.context.tuning.minRange, meter.speed(this.context.clock.now()));
      const [next] = clipRanges(lacking, { start: position, end: claim.end });
      const near = urgent ? position + OPENING : soon;
      if (Math.min(reach, download.total ?? reach) <= near || (next && next.start <= near)) continue;
      const isKept = isWantedWhole(download)
        ? request.mustNotStop
        : request.isLastHope && mayNotLast(request.from);
      if (!isKept) request.stop();
      else if (next) request.reclaim({ start: claim.start, end: next.start });
    }
    return true;
  }

  /** What the source should be asked for now. One that cannot be split reaches asked bytes in order. */
  private wantedFrom(index: number): RangeSet {
    const { download } = this.stored;
    const [asked] = lackingOf(download);
    if (asked && this.splits(index)) return asked;
    const needed = neededOf(download);
    if (isWantedWhole(download)) return needed;
    const end = asked?.at(-1)?.end ?? 0;
    const isOpening = download.total === undefined && (needed[0]?.start ?? 0) < OPENING;
    return clipRanges(needed, { start: 0, end: isOpening ? OPENING : end });
  }

  private oneReplyFillsLimit(): boolean {
    const { requests, speedLimit, heldBackUntil } = this.connections;
    const paced = [...requests].find((request) => request.paced && !request.stopped);
    // One that outruns the limit makes way for short ranges, as soon as one of those has worked.
    if (!paced || speedLimit === Infinity || paced.health.outrunsLimit) return false;
    const freeSince = Math.max(heldBackUntil, paced.startedAt + paced.health.latencyMs);
    if (paced.delivering && this.context.clock.now() - freeSince > BELOW_LIMIT_MS) this.belowLimit.add(paced);
    return !this.belowLimit.has(paced);
  }

  /** Another connection would bring a large file no sooner, and its bytes would have to be read back for the hash. */
  private repliesFillStore(): boolean {
    const { hashesOnArrival, window } = this.context.tuning;
    if (!hashesOnArrival || (this.stored.download.total ?? 0) < window / 8) return false;
    const { requests } = this.connections;
    return [...requests].some(({ delivering, stopped }) => delivering && !stopped) && this.load.isBusy;
  }

  /** A second request for the rest of the file would be stopped on a fast link, with tens of megabytes unread. */
  private awaitsFirstLook(): boolean {
    const { clock, tuning } = this.context;
    const [first, second] = this.connections.requests;
    if (!first?.delivering || second || tuning.hashesOnArrival || !this.splits(first.source)) return false;
    return (
      sizeOf(neededOf(this.stored.download)) > tuning.window &&
      clock.now() < first.startedAt + first.health.latencyMs + FIRST_LOOK_MS &&
      !this.goesInOrder(first.source)
    );
  }

  /**
   * Where this device is the limit, Blobs that come lowest first cost it far less, since the hash and a save follow
   * them. The request for the rest of the file then waits in reserve.
   */
  private goesInOrder(index: number): boolean {
    return (
      ([...this.connections.requests].some(({ isReserve }) => isReserve) || this.isWorthReserve()) &&
      !this.context.tuning.hashesOnArrival &&
      this.connections.blobSpan(index) !== undefined &&
      !this.connections.healthOf(index).link.isRefusing &&
      this.splits(index)
    );
  }

  /** What a reserve buffers is fetched twice, so it is only for a large file that streaming would hold back. */
  private isWorthReserve(): boolean {
    const { download } = this.stored;
    const { chunk, window } = this.context.tuning;
    const isTooFast = savesWhenDone(download) || this.connections.speed >= STREAMED_CHUNKS * chunk;
    return isTooFast && this.load.isBusy && sizeOf(neededOf(download)) > window;
  }

  private mayOpen(source: number): boolean {
    const { requests } = this.connections;
    const { failures, oneConnection } = this.connections.healthOf(source);
    const own = this.connections.on(source);
    const { version, status } = this.stored.download;
    if (requests.size && (!version || status.problem?.kind === 'storage-full')) return false;
    if ([...requests].some(({ paying }) => paying) || (oneConnection && own.length)) return false;
    // A source that is failing is tried one request at a time.
    return !failures || own.every(({ delivering }) => delivering);
  }

  private assign(index: number): Assignment | undefined {
    const { download } = this.stored;
    const { tuning } = this.context;
    const source = download.sources[index] as Source;
    const health = this.connections.healthOf(index);
    const needed = this.wantedFrom(index);
    const [first] = needed;
    if (!first) return undefined;
    const alone = this.connections.requests.size === 0;
    const fetch = (claim: Range): Assignment => {
      const asked = rangeToAsk(claim, trustedOf(download), download.total, tuning.overlap);
      return { purpose: 'fetch', source: index, claim, asked };
    };

    const isLimited = this.connections.speedLimit < Infinity;
    const asked = this.context.http.held.askedOf(source.url);
    if (asked && alone && asked.start <= first.start && first.start <= asked.start + sampleSize(tuning))
      return { ...fetch(first), asked, isHeld: true, paced: isLimited };
    if (source.ceiling === 'whole' || (health.plainNext && alone)) {
      return alone ? { purpose: 'fetch', source: index, claim: { start: 0, end: Infinity } } : undefined;
    }
    // Under a speed limit, too, one request asks for the rest of the file, since the link may not work again.
    const mayPace = isLimited && !health.outrunsLimit && health.span === Infinity;
    if (mayPace && alone && first.end >= (download.total ?? Infinity))
      return { ...fetch(first), paced: true };
    const longest = this.connections.longestSpan(index);
    if (this.splits(index)) {
      const next = this.nextRange(index, needed, Math.min(longest, this.spanBesideReader()));
      if (next) return { ...fetch(next.claim), ...next };
      const relief = longest === Infinity ? this.relief(index) : undefined;
      return relief && { ...fetch(relief.claim), relieves: relief.request };
    }
    const oneReply = needsOneReply(download, source);
    const { total } = download;
    const isWhole = isWantedWhole(download);
    const mayProbe = total !== undefined && !source.ceiling && !health.probed && Boolean(source.ranges);
    const probes =
      mayProbe &&
      (lackingOf(download).length > 0
        ? !alone || !isWhole
        : !alone && !oneReply && sizeOf(needed) >= 2 * tuning.minRange);
    if (probes)
      return {
        purpose: 'probe',
        source: index,
        claim: { start: total, end: total },
        asked: { start: Math.max(0, total - tuning.overlap), end: Infinity },
      };
    if (alone) {
      // Only a request for "the rest" shows the length where Content-Range is hidden.
      const seeksLength =
        download.total === undefined &&
        source.hidesPosition &&
        !source.understates &&
        health.span === Infinity;
      const plan = fetch({
        start: first.start,
        end: seeksLength ? first.end : Math.min(first.end, first.start + longest),
      });
      // The plainest kind of range, for a server that gets others wrong.
      const isOpenEnded = seeksLength ? longest === Infinity || !isWhole : longest === Infinity && isWhole;
      return isOpenEnded && plan.asked ? { ...plan, asked: { ...plan.asked, end: Infinity } } : plan;
    }
    return undefined;
  }

  /** The file's length is sure enough, and the source's ranges are trusted enough, to fetch it in parts. */
  private splits(index: number): boolean {
    const { download } = this.stored;
    const { total, totalConfirmed, sources, version, doubts } = download;
    const source = sources[index] as Source;
    const { ranges = 'parallel' } = source;
    // Asked bytes are worth the second reading that parts may cost.
    const isAsked = lackingOf(download).length > 0;
    if (this.connections.healthOf(index).oneConnection) return false;
    if (!isAsked && needsOneReply(download, source)) return false;
    // Each reply under another tag wastes what is on its way, which for a small file is much of it.
    const isSmall = (total ?? 0) < this.context.tuning.window / 8;
    if (!isAsked && isSmall && doubts.includes('several-tags') && !hasHashes(download)) return false;
    const lengthIsSure = totalConfirmed || !sources.some(({ hidesPosition }) => hidesPosition);
    return version !== undefined && total !== undefined && ranges === 'parallel' && lengthIsSure;
  }

  /** What one connection brings in about two seconds. */
  private spanBesideReader(): number {
    const { clock, tuning } = this.context;
    if (clock.now() > this.awaitedAt + READER_RETURNS_MS) return Infinity;
    const { speed, requests } = this.connections;
    return 2 * Math.max(tuning.minRange, Math.floor(speed / (requests.size + 1)));
  }

  private span(unclaimed: number, busy = this.connections.requests.size): number {
    const hosts = new Set(usableSources(this.stored.download).map((index) => this.connections.hostOf(index)));
    const connections = [...hosts].reduce((sum, { limit }) => sum + limit, 0);
    const { tuning } = this.context;
    // The first ranges are short, since what the link can do is not yet known.
    const proven = connections > 1 ? Math.max(2 * tuning.chunk, this.connections.bytesRead) : Infinity;
    const fair = Math.min(proven, fairSpan(unclaimed, connections, connections - busy, tuning));
    // Blobs are stored in order, so the hash is never far behind them.
    const tapers =
      checksumOf(this.stored.download) &&
      !this.connections.takesBlobs &&
      ![...hosts].some(({ delayMs }) => delayMs);
    return tapers ? Math.min(fair, taperedSpan(unclaimed, connections, tuning)) : fair;
  }

  private nextRange(
    index: number,
    needed: RangeSet,
    longest: number,
  ): Omit<Assignment, 'purpose' | 'source'> | undefined {
    const { download } = this.stored;
    const { tuning } = this.context;
    const requests = [...this.connections.requests];
    const shares = requests.map((request) => this.shareOf(request, longest));
    const unclaimed = subtractRanges(needed, shares);
    const gap = nextGap(needed, unclaimed, tuning);
    if (!gap) return undefined;
    const blobSpan = this.connections.blobSpan(index);
    const length = Math.min(blobSpan ?? longest, this.span(sizeOf(unclaimed)));
    const relieves = requests.find(({ claim }) => claim.start <= gap.start && gap.start < claim.end);
    const keepsOpen = gap.end === download.total && longest === Infinity;
    const rest = gap.end - gap.start;
    if (this.goesInOrder(index))
      return keepsOpen && rest > tuning.window / 2 && this.lacksReserve(index)
        ? { claim: gap, shareEnd: gap.start + tuning.chunk, relieves }
        : { claim: partOf(gap, length, 'start'), asBlob: true, relieves };
    const start = gap.start + (relieves ? stretchOf(rest, Boolean(checksumOf(download)), tuning) : 0);
    if (keepsOpen && gap.end - start > 1.1 * length)
      return { claim: { start, end: gap.end }, shareEnd: start + length, relieves };
    return {
      claim: partOf(gap, length, relieves ? 'end' : 'start'),
      asBlob: blobSpan !== undefined,
      relieves,
    };
  }

  /** Each reserve wastes what the browser has buffered, so an old one is renewed only for a link that may not last. */
  private lacksReserve(index: number): boolean {
    const since = this.context.clock.now() - RESERVE_MS;
    return (
      mayNotLast(this.stored.download.sources[index] as Source) &&
      !this.connections
        .on(index)
        .some(({ asked, stopped, startedAt }) => asked?.end === Infinity && !stopped && startedAt > since)
    );
  }

  /** The part of its claim that a request keeps to itself. One that has read its share takes another. */
  private shareOf(request: RangeRequest, longest: number): Range {
    const { total = Infinity } = this.stored.download;
    const { claim, position, delivering } = request;
    if (request.purpose !== 'fetch' || request.stopped || (request.take?.whole && request.asked))
      return claim;
    const end = Math.min(total, claim.end);
    let shareEnd = this.shareEnds.get(request);
    if (delivering && position >= (shareEnd ?? 0)) {
      const from = shareEnd === undefined ? claim.start : position;
      shareEnd = Math.max(position, from + Math.min(longest, this.span(end - from, 0)));
      if (end - shareEnd < Math.min(longest, this.context.tuning.minRange)) shareEnd = end;
      this.shareEnds.set(request, shareEnd);
    }
    return { start: claim.start, end: Math.min(claim.end, shareEnd ?? end) };
  }

  private relief(index: number): { request: RangeRequest; claim: Range } | undefined {
    const now = this.context.clock.now();
    const health = this.connections.healthOf(index);
    const { total = Infinity } = this.stored.download;
    if (total < this.context.tuning.minRange) return undefined;
    const settled = (request: RangeRequest): boolean =>
      now - request.startedAt > SETTLED_MS + (request.delivering ? 1 : 4) * request.health.latencyMs;
    const busy = [...this.connections.requests]
      // Where nothing has arrived since a request began, a new one would fare no better: that is a stall.
      .filter(
        (request) =>
          request.purpose === 'fetch' &&
          !request.stopped &&
          !request.asBlob &&
          settled(request) &&
          this.connections.lastGainAt > request.startedAt,
      )
      .map((request) => ({
        request,
        speed: request.meter.speed(now),
        unread: {
          start: Math.max(request.position, request.claim.start),
          end: Math.min(total, request.claim.end),
        },
      }));
    const speed = Math.max(
      health.speed,
      ...busy.filter(({ request }) => request.source === index).map((pace) => pace.speed),
    );
    const taken = takeOver(
      busy,
      speed || this.connections.speed,
      health.latencyMs + 100,
      this.context.tuning,
    );
    return taken && { request: taken.from.request, claim: { start: taken.at, end: taken.from.unread.end } };
  }
}
