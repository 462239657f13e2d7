import { KiB } from '../model/bytes';
import type { Source } from '../model/download';
import { hostOf } from '../model/link';
import type { Live } from '../model/live';
import { ProblemError } from '../model/problem';
import { sizeOf } from '../model/range';
import type { Attempts } from './attempts';
import type { Context } from './context';
import { trustedOf } from './coverage';
import type { Host } from './hosts';
import type { Take } from './judge/verdict';
import { Lane, type LaneOwner, type LanePlan } from './lane';
import { Meter } from './meter';
import { Throttle } from './throttle';
import type { Vault } from './vault';
import type { Bell } from './waiting';

const STALL_MS = 15_000;
const LONGEST_STALL_MS = 300_000;
/** Under a speed limit each request is for this much time at that speed. */
const LIMITED_REQUEST_MS = 500;

export interface Ending {
  lane: Lane;
  error?: unknown;
}

/** One download's open requests: their share of each host, their speed, and their endings. */
export class Connections implements LaneOwner {
  readonly lanes = new Set<Lane>();
  /** Lanes that have ended, for the transfer to learn from. */
  readonly endings: Ending[] = [];
  lastReadAt: number;
  lastGainAt = 0;
  private readonly meter: Meter;
  private readonly throttle: Throttle;
  private readonly running = new Set<Promise<void>>();
  private waitedOn = new Set<Host>();
  private limitInForce: number;

  constructor(
    private readonly context: Context,
    private readonly vault: Vault,
    private readonly bell: Bell,
    readonly attemptsOf: (source: number) => Attempts,
  ) {
    this.lastReadAt = context.clock.now();
    this.meter = new Meter(this.lastReadAt);
    this.throttle = new Throttle(() => vault.download.speedLimit || context.settings().downloadSpeedLimit);
    this.limitInForce = this.speedLimit;
  }

  get speed(): number {
    return this.meter.speed(this.context.clock.now());
  }

  get speedLimit(): number {
    return Math.min(this.throttle.rate() || Infinity, this.context.throttle.rate() || Infinity);
  }

  /** The most that one request to this source should ask for. */
  longestSpan(source: number): number {
    const paced = Math.max(4 * KiB, Math.round((this.speedLimit * LIMITED_REQUEST_MS) / 1000));
    return Math.min(paced, this.attemptsOf(source).span);
  }

  hostOf(source: number): Host {
    return this.context.hosts.of((this.vault.download.sources[source] as Source).url);
  }

  on(source: number): Lane[] {
    return [...this.lanes].filter((lane) => lane.source === source);
  }

  /** Opens the lane if its host has a connection to give. */
  open(plan: LanePlan, refused: Set<Host>): Lane | undefined {
    const host = this.hostOf(plan.source);
    if (!host.open(this.bell, this.vault.download.manners)) return void refused.add(host);
    const lane = new Lane(this.context, this.vault, this, host, this.attemptsOf(plan.source), plan);
    this.lanes.add(lane);
    const run: Promise<void> = lane
      .run()
      .then(
        () => undefined,
        (error: unknown) => error ?? new Error('A request failed without a reason'),
      )
      .then((error) => {
        this.endings.push({ lane, error: this.causeOf(lane, error) });
        this.running.delete(run);
        this.bell.ring();
      });
    this.running.add(run);
    return lane;
  }

  /** A lane keeps its connection until its ending has been learned from. */
  release(lane: Lane): void {
    this.lanes.delete(lane);
    lane.host.close(this.bell);
  }

  /** Stays in line at these hosts only. */
  waitOn(hosts: Set<Host>): void {
    for (const host of this.waitedOn) if (!hosts.has(host)) host.stopWanting(this.bell);
    this.waitedOn = hosts;
  }

  /** Ends lanes that have stalled, that another download needs, or that began under another speed limit. */
  prune(): void {
    const now = this.context.clock.now();
    const limitChanged = this.speedLimit !== this.limitInForce;
    this.limitInForce = this.speedLimit;
    const live = [...this.lanes].filter((lane) => !lane.stopped);
    for (const lane of live) {
      const patience = Math.min(LONGEST_STALL_MS, STALL_MS * 2 ** lane.attempts.stalls);
      if (now - (lane.silentSince ?? now) > patience) lane.stop('stalled');
      else if (limitChanged && !lane.take?.whole) lane.stop('released');
    }
    if (live.length < this.lanes.size) return;
    const furthestFirst = live.filter((lane) => !lane.take?.whole).sort((a, b) => b.position - a.position);
    furthestFirst.find((lane) => lane.host.shouldGiveBack(this.bell))?.stop('released');
  }

  stopAll(): void {
    for (const lane of this.lanes) lane.stop('released');
  }

  /** Resolves once whatever had arrived is stored. */
  async close(): Promise<void> {
    this.stopAll();
    await Promise.all(this.running);
    for (const lane of this.lanes) this.release(lane);
    this.endings.length = 0;
    this.waitOn(new Set());
  }

  live(): Live {
    const { url, groups, total = 0 } = this.vault.download;
    const now = this.context.clock.now();
    const connections = [...this.lanes]
      .filter(({ purpose }) => purpose === 'fetch')
      .map(({ source, position, claim, meter }) => ({
        source,
        range: { start: position, end: Math.max(position, claim.end === Infinity ? total : claim.end) },
        speed: meter.speed(now),
      }));
    return { url, groups, speed: this.speed, connections };
  }

  accept(lane: Lane, take: Take): boolean {
    this.bell.ring();
    const { download } = this.vault;
    const { attempts } = lane;
    if (lane.purpose === 'probe') return false;
    if (lane.purpose === 'end-check')
      return !take.whole || download.total !== lane.claim.start || download.total === 0;
    const others = [...this.lanes].filter((other) => other !== lane && other.delivering && !other.stopped);
    const unvouched = !download.checksum && !download.hasPieces && download.doubts.includes('no-validator');
    if (unvouched && others.some(({ source }) => source !== lane.source)) {
      attempts.standby = true;
      return false;
    }

    if (!take.whole || lane.purpose !== 'fetch') return true;
    if (others.length) return false;
    // Reading everything again is the last resort: a range may well work at the next try.
    const costly =
      sizeOf(trustedOf(download)) > 2 * this.context.tuning.minRange &&
      download.sources[lane.source]?.ceiling !== 'whole';
    if (costly && (lane.asked ? ++attempts.wholeOffers : ++attempts.plainSuccesses) < 3) return false;
    lane.claim = { start: 0, end: Infinity };
    return true;
  }

  charge(bytes: number): number {
    const now = this.context.clock.now();
    return Math.max(this.throttle.charge(now, bytes), this.context.throttle.charge(now, bytes));
  }

  onRead(bytes: number): void {
    this.lastReadAt = this.context.clock.now();
    this.meter.add(this.lastReadAt, bytes);
  }

  onStored(lane: Lane, gained: number): void {
    if (gained) {
      this.lastGainAt = this.context.clock.now();
      if (!lane.take?.whole) lane.attempts.wholeOffers = 0;
      if (lane.round === lane.attempts.round) lane.attempts.progressed();
    }
    const { state, problem } = this.vault.download;
    const movesAgain = gained > 0 || (lane.take?.whole && problem?.kind !== 'storage-full');
    if (state !== 'running' && movesAgain)
      this.vault.note({ state: 'running', problem: undefined, retryAt: undefined });
    this.bell.ring();
  }

  /** An abort of our own making is no failure of the host's. */
  private causeOf(lane: Lane, error: unknown): unknown {
    if (!lane.stopped || error === undefined) return error;
    const broughtAbout =
      error instanceof ProblemError
        ? error.passing && !error.problem.kind.startsWith('storage-')
        : (error as Error).name === 'AbortError';
    if (!broughtAbout) return error;
    const host = hostOf((this.vault.download.sources[lane.source] as Source).url);
    return lane.stopped === 'stalled' ? new ProblemError({ kind: 'stalled', host }, true) : undefined;
  }
}
