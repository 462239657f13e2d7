import { KiB } from '../../lib/bytes';
import { hasHashes, type Source } from '../../model/download';
import type { Live } from '../../model/live';
import { ProblemError } from '../../model/problem';
import { clipRanges, sizeOf } from '../../lib/range';
import type { Signal } from '../../lib/waiting';
import type { Context } from '../context';
import type { Host } from '../http/hosts';
import { Meter } from '../http/meter';
import { Throttle } from '../http/throttle';
import type { Take } from '../ingest/classify/verdict';
import { neededOf, needsOneReply, trustedOf } from '../stored/coverage';
import type { StoredDownload } from '../stored/stored-download';
import { RangeRequest, type EndedRequest, type RequestOwner, type RequestPlan } from './range-request';
import { broughtOnlyBy, mayNotLast, mustReadOn } from './safety';
import type { SourceHealth, TransferMemory } from './source-health';

/** Under a speed limit, a range with an end is for this much time at that speed. */
const LIMITED_REQUEST_MS = 500;
const PROOF_OF_LIFE_MS = 2000;
/** A host goes on counting a connection until it has heard that we hung up. */
const HANG_UP_MS = 100;
/** In chunks a second. */
const FAST_CHUNKS = 8;
const MOST_BLOB_CHUNKS = 6;

export interface ConnectionHooks {
  /** The whole of a small file has arrived, and is about to be stored. */
  onArrived(): void;
  beforeBlob(): Promise<void>;
}

/** One download's open requests: their share of each host, their speed, and how they ended. */
export class Connections implements RequestOwner {
  readonly requests = new Set<RangeRequest>();
  lastReadAt: number;
  lastGainAt = 0;
  bytesRead = 0;
  /** The end of the latest wait that a speed limit has imposed. */
  heldBackUntil = 0;
  private readonly ended: EndedRequest[] = [];
  private readonly meter: Meter;
  private readonly throttle: Throttle;
  private readonly running = new Set<Promise<void>>();
  private readonly closed = new WeakSet<RangeRequest>();
  private readonly doubted = new WeakMap<RangeRequest, { until: number; position: number }>();
  private waitedOn = new Set<Host>();
  private readonly lastBlobs = new Map<number, Promise<void>>();
  private limitInForce: number;
  private hangingUp = 0;

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
    private readonly wakeUp: Signal,
    private readonly memory: TransferMemory,
    private readonly hooks: ConnectionHooks,
  ) {
    this.lastReadAt = context.clock.now();
    this.meter = new Meter(this.lastReadAt);
    this.throttle = new Throttle(
      () => stored.download.given.speedLimit || context.settings().downloadSpeedLimit,
    );
    this.limitInForce = this.speedLimit;
  }

  healthOf(source: number): SourceHealth {
    return this.memory.healthOf(source);
  }

  get speed(): number {
    return this.meter.speed(this.context.clock.now());
  }

  get takesBlobs(): boolean {
    return [...this.requests].some(({ asBlob, isResting }) => asBlob || isResting);
  }

  get speedLimit(): number {
    return Math.min(this.throttle.rate() || Infinity, this.context.http.throttle.rate() || Infinity);
  }

  /** The most that one request to this source should ask for. */
  longestSpan(source: number): number {
    const { download } = this.stored;
    if (needsOneReply(download, download.sources[source] as Source)) return this.healthOf(source).span;
    const paced = Math.max(4 * KiB, Math.round((this.speedLimit * LIMITED_REQUEST_MS) / 1000));
    return Math.min(paced, this.healthOf(source).span);
  }

  /**
   * The length of a range to take as a Blob, about a second's worth, or undefined where the source is streamed.
   * Only on a fast and clean link does the processor hold a download back.
   */
  blobSpan(source: number): number | undefined {
    const { clock, tuning } = this.context;
    const host = this.hostOf(source);
    const isClean =
      clock.now() >= this.healthOf(source).streamsUntil && this.longestSpan(source) === Infinity;
    const sparesRequests = host.limitsRequests || this.stored.download.sources[source]?.resolvesAnew;
    // A burst of hashing must not end it, since streaming would then hold the speed below the mark.
    // A reserve takes a share of the link at first, and giving it up wastes what it has buffered.
    const hasReserve = [...this.requests].some(({ isReserve }) => isReserve);
    const least = (FAST_CHUNKS / (hasReserve ? 4 : this.takesBlobs ? 2 : 1)) * tuning.chunk;
    if (!isClean || sparesRequests || this.speed < least) return undefined;
    const chunks = Math.round(this.speed / Math.max(host.limit, this.requests.size) / tuning.chunk);
    return chunks || this.takesBlobs ? Math.min(MOST_BLOB_CHUNKS, chunks || 1) * tuning.chunk : undefined;
  }

  hostOf(source: number): Host {
    return this.context.http.hosts.of((this.stored.download.sources[source] as Source).url);
  }

  on(source: number): RangeRequest[] {
    return [...this.requests].filter((request) => request.source === source);
  }

  /** Opens the request if its host has a connection to give. */
  open(plan: RequestPlan, refused: Set<Host>): RangeRequest | undefined {
    const host = this.hostOf(plan.source);
    if (!host.open(this.wakeUp, this.stored.download.politeness)) return void refused.add(host);
    const request = new RangeRequest(this.context, this.stored, this, host, this.healthOf(plan.source), plan);
    this.requests.add(request);
    const run: Promise<void> = request
      .run()
      .then(
        () => undefined,
        (error: unknown) => error ?? new Error('A request failed without a reason'),
      )
      .then((error) => {
        this.ended.push({ request, error: this.causeOf(request, error) });
        this.running.delete(run);
        this.wakeUp.notify();
      });
    this.running.add(run);
    return request;
  }

  /** The next request that has ended. It keeps its connection until `release`. */
  takeEnded(): EndedRequest | undefined {
    return this.ended.shift();
  }

  release(request: RangeRequest): void {
    this.requests.delete(request);
    const { stopped, delivering, position, reach, claim } = request;
    const { total = Infinity } = this.stored.download;
    const hungUp = (stopped || (delivering && position >= claim.end)) && position < Math.min(reach, total);
    if (!hungUp) return this.closeConnection(request);
    this.hangingUp++;
    this.context.clock.after(HANG_UP_MS, () => {
      this.hangingUp--;
      this.closeConnection(request);
    });
  }

  mustReadOn(request: RangeRequest): boolean {
    return mustReadOn(this.stored.download, request, this.requests, this.context.tuning.overlap);
  }

  private closeConnection(request: RangeRequest): void {
    if (!this.closed.has(request)) request.host.close(this.wakeUp);
    this.closed.add(request);
  }

  /** Frees a small file's connection before its bytes are stored, which takes longer than fetching the next file. */
  onBodyEnd(request: RangeRequest, position: number): void {
    const { total, isPart } = this.stored.download;
    if (isPart && position === total) request.host.partArrived();
    if (position !== total || request.take?.offset !== 0 || total > this.context.tuning.minRange) return;
    this.closeConnection(request);
    this.hooks.onArrived();
  }

  /** Stays in line at these hosts only. */
  waitOn(hosts: Set<Host>): void {
    for (const host of this.waitedOn) if (!hosts.has(host)) host.stopWanting(this.wakeUp);
    this.waitedOn = hosts;
  }

  /** Gives open requests a moment to show that they are alive, since a busy device looks like one that has slept. */
  doubt(): void {
    const until = this.context.clock.now() + PROOF_OF_LIFE_MS;
    for (const request of this.requests) this.doubted.set(request, { until, position: request.position });
  }

  /** Ends requests that seem dead, that another download needs, or that began under another speed limit. */
  prune(): void {
    const seemsDead = (request: RangeRequest): boolean => {
      const { until = Infinity, position } = this.doubted.get(request) ?? {};
      return (
        this.context.clock.now() > until &&
        request.position === position &&
        Boolean(this.stored.download.version)
      );
    };
    const limitChanged = this.speedLimit !== this.limitInForce;
    this.limitInForce = this.speedLimit;
    const live = [...this.requests].filter((request) => !request.stopped);
    for (const request of live) {
      const breaksLimit = request.paced
        ? request.health.outrunsLimit && this.speedLimit < Infinity
        : limitChanged;
      const isOutdated = breaksLimit || seemsDead(request) || this.isOvertaken(request);
      if (request.replaced ? !request.runsOn : isOutdated && !request.mustNotStop) request.stop();
    }
    if (live.length < this.requests.size || this.hangingUp) return;
    const furthestFirst = live
      .filter((request) => !request.mustNotStop)
      // One that can bring the rest of the file goes last.
      .sort(
        (a, b) =>
          Number(a.asked?.end === Infinity) - Number(b.asked?.end === Infinity) || b.position - a.position,
      );
    furthestFirst.find((request) => request.host.shouldGiveBack(this.wakeUp))?.stop();
  }

  /** A reserve waits only beside requests that work, and only while the file is not safe without it. */
  endReserves(): void {
    const { requests, stored, context } = this;
    const allRest = [...requests].every(({ isResting, stopped }) => isResting || stopped);
    for (const request of requests) {
      if (!request.isReserve) continue;
      const unsafe = broughtOnlyBy(stored.download, request, requests, context.tuning.overlap);
      if (allRest || request.health.link.isRefusing || !unsafe.length) request.endReserve();
    }
  }

  /** Another reply has brought all of its range before it was answered. */
  private isOvertaken({ purpose, asked, status, claim }: RangeRequest): boolean {
    const isUnanswered = purpose === 'fetch' && asked !== undefined && status === undefined;
    return isUnanswered && !clipRanges(neededOf(this.stored.download), claim).length;
  }

  stopAll(): void {
    for (const request of this.requests) request.stop();
  }

  /** Resolves once whatever had arrived is stored. */
  async close(): Promise<void> {
    this.stopAll();
    await Promise.all(this.running);
    for (const request of this.requests) this.release(request);
    this.ended.length = 0;
    this.waitOn(new Set());
  }

  live(): Live {
    const { key, groups, total = 0 } = this.stored.download;
    const now = this.context.clock.now();
    const connections = [...this.requests]
      .filter(({ purpose, isResting }) => purpose === 'fetch' && !isResting)
      .map(({ source, position, claim, meter }) => ({
        source,
        range: { start: position, end: Math.max(position, claim.end === Infinity ? total : claim.end) },
        speed: meter.speed(now),
      }));
    const mayNotResume = [...this.requests].some((request) => request.seemsLastReply) || undefined;
    return { key, groups, speed: this.speed, connections, mayNotResume };
  }

  accept(request: RangeRequest, take: Take): boolean {
    this.wakeUp.notify();
    const { download } = this.stored;
    const { health } = request;
    if (request.paced && request.head?.route !== 'relay' && !mayNotLast(request.from))
      health.choose({ outrunsLimit: true });
    if (request.purpose === 'probe') return false;
    if (request.purpose === 'end-check')
      return !take.whole || download.total !== request.claim.start || download.total === 0;
    const others = [...this.requests].filter(
      (other) => other !== request && other !== request.rival && other.delivering && !other.stopped,
    );
    const unvouched = !hasHashes(download) && !request.from.vouches;
    if (unvouched && others.some(({ source }) => source !== request.source)) {
      health.choose({ standby: true });
      return false;
    }
    // It was refused while another download ran, and is accepted now: the host limits connections.
    if (health.setbacks.refusalTests.wasCrowded && !request.host.delivering) request.host.refused();

    if (!take.whole || request.purpose !== 'fetch') return true;
    if (others.length) return false;
    // Reading everything again is the last resort: a range may well work at the next try.
    const costly =
      sizeOf(trustedOf(download)) > 2 * this.context.tuning.minRange &&
      download.sources[request.source]?.ceiling !== 'whole';
    if (
      costly &&
      !request.rival?.take?.whole &&
      (request.asked ? ++health.oddities.wholeReplies : ++health.setbacks.plainReplies) < 3
    ) {
      health.setbacks.refusalTests.repeatWithoutRange();
      return false;
    }
    request.reclaim({ start: 0, end: Infinity });
    return true;
  }

  charge(bytes: number): number {
    const wait = this.context.http.charge(this.throttle, bytes);
    if (wait > 0) this.heldBackUntil = this.context.clock.now() + wait;
    return wait;
  }

  /** Stored side by side, they would all end together and leave the link idle. In order, the hash can follow them. */
  blobTurn(source: number, done: Promise<void>): Promise<void> {
    const before = this.lastBlobs.get(source) ?? Promise.resolve();
    this.lastBlobs.set(
      source,
      before.then(() => done),
    );
    return before.then(this.hooks.beforeBlob);
  }

  onRead(bytes: number): void {
    this.lastReadAt = this.context.clock.now();
    this.bytesRead += bytes;
    this.meter.add(this.lastReadAt, bytes);
  }

  onStored(request: RangeRequest, gained: number): void {
    if (gained) {
      this.lastGainAt = this.context.clock.now();
      if (!request.take?.whole) request.health.oddities.wholeReplies = 0;
      if (request.round === request.health.round) request.health.progressed();
    }
    const {
      status: { state, problem },
      secondReading,
    } = this.stored.download;
    const movesAgain = gained > 0 || (request.take?.whole && problem?.kind !== 'storage-full');
    if (movesAgain && state !== (secondReading ? 'verifying' : 'running'))
      this.stored.note({ event: { type: secondReading ? 'verify' : 'run' } });
    this.wakeUp.notify();
  }

  /** An abort of our own making is no failure of the host's. */
  private causeOf(request: RangeRequest, error: unknown): unknown {
    if (!request.stopped || error === undefined) return error;
    const broughtAbout =
      error instanceof ProblemError
        ? error.retryable && !error.problem.kind.startsWith('storage-')
        : (error as Error).name === 'AbortError';
    return broughtAbout ? undefined : error;
  }
}
