import { MiB } from '../../model/bytes';
import type { Checksum } from '../../model/checksum';
import {
  changed,
  checksumOf,
  hasHashes,
  type Changes,
  type Download,
  type Source,
} from '../../model/download';
import { hostOf } from '../../model/link';
import type { Live } from '../../model/live';
import { ProblemError, problemOf } from '../../model/problem';
import { prefixOf } from '../../model/range';
import { Signal } from '../../model/waiting';
import type { Context } from '../context';
import type { Host } from '../http/hosts';
import { SLEEP_MS } from '../http/policies';
import { searchChecksum, wantsChecksumSearch } from '../verify/checksum-search';
import { neededOf } from '../verify/coverage';
import { finalize, matchesChecksum } from '../verify/finalize';
import { PrefixHash } from '../verify/hashing';
import { passTurn } from '../verify/repair';
import { lastResortOf, usableSources } from '../verify/sources';
import { ChunkLost, type StoredDownload } from '../verify/stored-download';
import { Connections, type Ending } from './connections';
import { FinalChecks } from './final-checks';
import { RangeAllocator } from './range-allocator';
import { absorbSetback } from './retry-policy';
import type { SourceHealth } from './source-health';
import { eventOf, waitAfterFailure, waitForSource } from './wait';

const TICK_MS = 250;
/** A shorter wait is sat out; for a longer one the download gives up its place in the queue. */
const SHORT_WAIT_MS = 700;
/** Above this speed, a hash that no checksum waits for would slow the download, and is left until after it. */
const HASH_LATER_SPEED = 15 * MiB;
/** With less than this left to hash, the file is complete only once its SHA-256 is known. */
const HASH_NOW_BYTES = 32 * MiB;

/** One download's turn in the queue: it runs until the file is complete, must wait, needs the user, or is stopped. */
export class Transfer {
  private readonly wakeUp: Signal;
  private readonly connections: Connections;
  private readonly allocator: RangeAllocator;
  private readonly finalChecks: FinalChecks;
  private readonly hash: PrefixHash;
  private readonly chores = new Map<'hash' | 'search', Promise<void>>();
  private readonly over = new AbortController();
  private failure?: { error: unknown };
  private finalizedWith?: Checksum;
  private readonly startedAt: number;
  private tickedAt: number;
  private uncountedMs = 0;

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
    private readonly healthOf: (source: number) => SourceHealth,
  ) {
    this.wakeUp = new Signal(context.clock);
    this.connections = new Connections(context, stored, this.wakeUp, healthOf);
    this.allocator = new RangeAllocator(context, stored, this.connections);
    this.finalChecks = new FinalChecks(context, stored);
    this.hash = new PrefixHash(context, stored);
    this.startedAt = this.tickedAt = context.clock.now();
  }

  get silentMs(): number {
    return this.context.clock.now() - this.connections.lastReadAt;
  }

  live(): Live {
    return this.connections.live();
  }

  /** After a sleep, connections are most likely dead without a sign of it. */
  reconnect(): void {
    this.stored.log('The device slept; reconnecting');
    for (const request of this.connections.requests) if (!request.take?.whole) request.stop();
  }

  nudge(): void {
    this.wakeUp.notify();
  }

  async run(signal: AbortSignal): Promise<void> {
    const { stored } = this;
    const stop = (): void => {
      this.over.abort();
      this.wakeUp.notify();
    };
    signal.addEventListener('abort', stop);
    stored.note({ event: { type: 'start' } });
    let outcome: Changes | undefined;
    while (!signal.aborted && !outcome) {
      outcome = await this.step().catch((error: unknown) =>
        signal.aborted ? undefined : this.outcomeOf(error),
      );
      if (!outcome && !signal.aborted) await this.wakeUp.wait(TICK_MS);
    }
    stop();
    await Promise.all([this.connections.close(), ...this.chores.values()]);

    const elapsedMs = stored.download.elapsedMs + this.uncountedMs;
    const changes: Changes = { elapsedMs, event: { type: 'interrupt' }, ...outcome };
    const { state, problem } = changed(stored.download, changes).status;
    if (outcome) stored.log(`Now ${state}${problem ? `: ${problem.kind}` : ''}`);
    // Where not even the record can be stored, the user must still hear why.
    await stored
      .update((download) =>
        this.missedChecksum(download, outcome) ? { event: { type: 'requeue' } } : changes,
      )
      .catch((error: unknown) => stored.note({ ...this.outcomeOf(error), elapsedMs }));
  }

  /** The user gave a checksum in the moment between the last check and its record. */
  private missedChecksum(download: Download, outcome?: Changes): boolean {
    return outcome?.event?.type === 'complete' && checksumOf(download) !== this.finalizedWith;
  }

  private async step(): Promise<Changes | undefined> {
    const { stored, connections } = this;
    this.keepTime();
    for (let ending; (ending = connections.endings.shift());) await this.learn(ending);
    if (this.failure) throw this.failure.error;
    connections.prune();
    for (const request of connections.requests)
      if (stored.download.sources[request.source]?.dropped) request.stop();

    const refused = new Set<Host>();
    const inHand = neededOf(stored.download).length === 0;
    this.startChores(inHand);
    const digests = await this.hash.digests();
    const verified = matchesChecksum(stored.download, digests);
    if (verified && connections.requests.size) {
      // Closing stores what had arrived, which may replace suspect bytes: the digests must be taken again.
      await connections.close();
      return void this.wakeUp.notify();
    }
    // A checksum says more than any further request could.
    const checked =
      verified || (inHand && !connections.requests.size && (this.finalChecks.done || this.checksumDecides));
    if (checked) return this.finish(digests);

    const sources = usableSources(stored.download);
    const failing = !connections.requests.size && sources.every((index) => this.keepsFailing(index));
    const passed = failing && passTurn(stored.download);
    if (passed) return void (await stored.update(passed));
    if (!sources.length && !connections.requests.size)
      return { event: { type: 'block', problem: lastResortOf(stored.download) } };
    if (!inHand) this.allocator.allocate(refused, this.chores.has('search') ? 1 : 0);
    else if (!connections.requests.size) await this.openCheck(refused);
    connections.waitOn(refused);
    return connections.requests.size ? undefined : this.waitFor(sources);
  }

  private keepsFailing(source: number): boolean {
    const { failures, problem } = this.healthOf(source);
    return failures >= 3 && !['offline', 'relay-down', 'rate-limited'].includes(problem?.kind ?? '');
  }

  private get checksumDecides(): boolean {
    const { download } = this.stored;
    return hasHashes(download) && Boolean(download.totalConfirmed);
  }

  private keepTime(): void {
    const now = this.context.clock.now();
    const gap = now - this.tickedAt;
    this.tickedAt = now;
    if (gap <= SLEEP_MS && this.stored.download.status.state === 'running') this.uncountedMs += gap;
    if (this.uncountedMs < 1000) return;
    this.stored.note({ elapsedMs: this.stored.download.elapsedMs + this.uncountedMs });
    this.uncountedMs = 0;
  }

  private async learn(ending: Ending): Promise<void> {
    const { request } = ending;
    const { health } = request;
    try {
      if (!request.asked) health.plainNext = false;
      if (await this.finalChecks.learn(ending)) return;
      let { error } = ending;
      if (error === undefined && request.gained) {
        health.progressed();
        health.span = health.span > this.context.tuning.window ? Infinity : Math.ceil(health.span * 1.25);
        if (!request.stopped) health.speed = request.meter.speed(this.context.clock.now());
      } else if (error === undefined && !request.stopped && request.delivering && this.stillNeeds(request)) {
        error = new ProblemError(
          { kind: 'odd-reply', host: hostOf(this.sourceAt(request.source).url) },
          true,
        );
      }
      if (error === undefined) return;
      if (request.purpose === 'probe' && error instanceof ProblemError && error.retryable)
        health.probed = false;
      const othersDeliver = this.connections
        .on(request.source)
        .some((other) => other !== request && other.delivering);
      // One whole reply is one version, whatever a second request is told meanwhile.
      if (request.purpose === 'probe' && request.status === 200 && othersDeliver)
        return void (health.probed = true);
      await absorbSetback(this.context, this.stored, { request, error, othersDeliver });
    } finally {
      this.connections.release(request);
    }
  }

  /** The request ended without bringing what it was sent for. */
  private stillNeeds({ purpose, claim }: Ending['request']): boolean {
    const { total } = this.stored.download;
    if (purpose === 'end-check') return total === claim.start;
    return neededOf(this.stored.download).some(({ start, end }) => start < claim.end && end > claim.start);
  }

  private startChores(inHand: boolean): void {
    const { download } = this.stored;
    const { behind } = this.hash;
    if (wantsChecksumSearch(this.context, download))
      this.chore('search', () => searchChecksum(this.context, this.stored, this.over.signal));
    const worthIt =
      checksumOf(download) || (inHand ? behind <= HASH_NOW_BYTES : this.connections.speed < HASH_LATER_SPEED);
    if (behind > 0 && worthIt) this.chore('hash', () => this.hash.advance(this.over.signal));
  }

  private chore(name: 'hash' | 'search', work: () => Promise<void>): void {
    if (this.chores.has(name)) return;
    const done = work()
      .catch((error: unknown) => void (error instanceof ChunkLost || (this.failure = { error })))
      .then(() => {
        this.chores.delete(name);
        this.wakeUp.notify();
      });
    this.chores.set(name, done);
  }

  private async openCheck(refused: Set<Host>): Promise<void> {
    const ready = this.allocator.readySources();
    const source = ready.find((index) => this.sourceAt(index).ranges) ?? ready[0];
    if (source === undefined) return;
    const plan = await this.finalChecks.plan(source, this.healthOf(source));
    if (plan) this.connections.open(plan, refused);
    else this.wakeUp.notify();
  }

  private async finish(digests: Awaited<ReturnType<PrefixHash['digests']>>): Promise<Changes | undefined> {
    const { stored } = this;
    this.connections.waitOn(new Set());
    const pending = this.chores.size > 0 || (checksumOf(stored.download) && !digests);
    if (pending || stored.download.given.hasPieces) {
      if (stored.download.status.state !== 'verifying') stored.note({ event: { type: 'verify' } });
      if (pending) return undefined;
    }
    // Hashing may have found a damaged chunk since the caller looked.
    if (prefixOf(stored.download.stored) < (stored.download.total ?? Infinity))
      return void this.wakeUp.notify();
    this.finalizedWith = checksumOf(stored.download);
    const outcome = await finalize(this.context, stored, digests, this.over.signal);
    this.wakeUp.notify();
    return outcome;
  }

  /** With no request open: how the download waits, unless one can be made in a moment. */
  private waitFor(sources: number[]): Changes | undefined {
    const now = this.context.clock.now();
    const readyAt = (index: number): number =>
      Math.max(this.healthOf(index).notBefore, this.connections.hostOf(index).holdUntil);
    const [soonest] = sources.toSorted((a, b) => readyAt(a) - readyAt(b));
    if (soonest === undefined || readyAt(soonest) - now < SHORT_WAIT_MS) return undefined;
    const wait = waitForSource(this.sourceAt(soonest), this.healthOf(soonest), readyAt(soonest) - now);
    return { event: eventOf(wait, this.context.clock.date()) };
  }

  private outcomeOf(error: unknown): Changes | undefined {
    if (error instanceof ChunkLost) return void this.wakeUp.notify();
    const { clock } = this.context;
    const wait = waitAfterFailure(this.stored.download, problemOf(error), clock.now() - this.startedAt);
    return { event: eventOf(wait, clock.date()) };
  }

  private sourceAt(index: number): Source {
    return this.stored.download.sources[index] as Source;
  }
}
