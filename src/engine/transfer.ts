import { MiB } from '../model/bytes';
import type { Checksum } from '../model/checksum';
import type { Download, Source } from '../model/download';
import { hostOf } from '../model/link';
import type { Live } from '../model/live';
import { ProblemError, problemOf } from '../model/problem';
import { prefixOf } from '../model/range';
import type { Attempts } from './attempts';
import { searchChecksum, wantsChecksumSearch } from './checksum-search';
import { ClosingChecks } from './closing';
import { conclude, matchesChecksum } from './conclusion';
import { Connections, type Ending } from './connections';
import type { Context } from './context';
import { neededOf } from './coverage';
import { Dispatcher } from './dispatch';
import { PrefixHash } from './hashing';
import type { Host } from './hosts';
import { lastResortOf, usableSources } from './mirrors';
import { passTurn } from './repair';
import { restAfterFailure, restForSource } from './rest';
import { absorbSetback } from './setback';
import { ChunkLost, type Changes, type Vault } from './vault';
import { Bell, SLEEP_MS } from './waiting';

const TICK_MS = 250;
/** A shorter wait is sat out; for a longer one the download gives up its place in the queue. */
const SHORT_WAIT_MS = 700;
/** Above this speed, a hash that no checksum waits for would slow the download, and is left until after it. */
const HASH_LATER_SPEED = 15 * MiB;
/** With less than this left to hash, the file is complete only once its SHA-256 is known. */
const HASH_NOW_BYTES = 32 * MiB;

/** One download's turn in the queue: it runs until the file is complete, must wait, needs the user, or is stopped. */
export class Transfer {
  private readonly bell: Bell;
  private readonly connections: Connections;
  private readonly dispatcher: Dispatcher;
  private readonly closing: ClosingChecks;
  private readonly hash: PrefixHash;
  private readonly chores = new Map<'hash' | 'search', Promise<void>>();
  private readonly over = new AbortController();
  private failure?: { error: unknown };
  private concludedWith?: Checksum;
  private readonly startedAt: number;
  private tickedAt: number;
  private uncountedMs = 0;

  constructor(
    private readonly context: Context,
    private readonly vault: Vault,
    private readonly attemptsOf: (source: number) => Attempts,
  ) {
    this.bell = new Bell(context.clock);
    this.connections = new Connections(context, vault, this.bell, attemptsOf);
    this.dispatcher = new Dispatcher(context, vault, this.connections);
    this.closing = new ClosingChecks(context, vault);
    this.hash = new PrefixHash(context, vault);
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
    this.vault.log('The device slept; reconnecting');
    for (const lane of this.connections.lanes) if (!lane.take?.whole) lane.stop('released');
  }

  nudge(): void {
    this.bell.ring();
  }

  async run(signal: AbortSignal): Promise<void> {
    const { vault } = this;
    const stop = (): void => {
      this.over.abort();
      this.bell.ring();
    };
    signal.addEventListener('abort', stop);
    if (vault.download.state === 'queued')
      vault.note({ state: 'running', problem: undefined, retryAt: undefined });
    let outcome: Changes | undefined;
    while (!signal.aborted && !outcome) {
      outcome = await this.step().catch((error: unknown) =>
        signal.aborted ? undefined : this.outcomeOf(error),
      );
      if (!outcome && !signal.aborted) await this.bell.wait(TICK_MS);
    }
    stop();
    await Promise.all([this.connections.close(), ...this.chores.values()]);
    const interrupted = ['running', 'verifying'].includes(vault.download.state)
      ? ({ state: 'queued' } as const)
      : {};
    const elapsedMs = vault.download.elapsedMs + this.uncountedMs;
    const changes = {
      elapsedMs,
      ...(outcome ? { problem: undefined, retryAt: undefined, ...outcome } : interrupted),
    };
    if (outcome) vault.log(`Now ${outcome.state}${outcome.problem ? `: ${outcome.problem.kind}` : ''}`);
    // Where not even the record can be stored, the user must still hear why.
    await vault
      .update((download) => (this.missedChecksum(download, outcome) ? { state: 'queued' } : changes))
      .catch((error: unknown) => vault.note({ ...this.outcomeOf(error), elapsedMs }));
  }

  /** The user gave a checksum in the moment between the last check and its record. */
  private missedChecksum({ checksum }: Download, outcome?: Changes): boolean {
    return outcome?.state === 'complete' && checksum !== this.concludedWith;
  }

  private async step(): Promise<Changes | undefined> {
    const { vault, connections } = this;
    this.keepTime();
    for (let ending; (ending = connections.endings.shift());) await this.learn(ending);
    if (this.failure) throw this.failure.error;
    connections.prune();
    for (const lane of connections.lanes)
      if (vault.download.sources[lane.source]?.dropped) lane.stop('released');

    const refused = new Set<Host>();
    const inHand = neededOf(vault.download).length === 0;
    this.startChores(inHand);
    const digests = await this.hash.digests();
    const verified = matchesChecksum(vault.download, digests);
    if (verified && connections.lanes.size) {
      // Closing stores what had arrived, which may replace suspect bytes: the digests must be taken again.
      await connections.close();
      return void this.bell.ring();
    }
    // A checksum says more than any further request could.
    const checked =
      verified || (inHand && !connections.lanes.size && (this.closing.done || this.checksumDecides));
    if (checked) return this.finish(digests);

    const sources = usableSources(vault.download);
    const failing = !connections.lanes.size && sources.every((index) => this.keepsFailing(index));
    const passed = failing && passTurn(vault.download);
    if (passed) return void (await vault.update(passed));
    if (!sources.length && !connections.lanes.size)
      return { state: 'blocked', problem: lastResortOf(vault.download) };
    if (!inHand) this.dispatcher.dispatch(refused, this.chores.has('search') ? 1 : 0);
    else if (!connections.lanes.size) await this.openCheck(refused);
    connections.waitOn(refused);
    return connections.lanes.size ? undefined : this.waitFor(sources);
  }

  private keepsFailing(source: number): boolean {
    const { failures, problem } = this.attemptsOf(source);
    return failures >= 3 && !['offline', 'relay-down', 'rate-limited'].includes(problem?.kind ?? '');
  }

  private get checksumDecides(): boolean {
    const { checksum, hasPieces, totalConfirmed } = this.vault.download;
    return Boolean((checksum || hasPieces) && totalConfirmed);
  }

  private keepTime(): void {
    const now = this.context.clock.now();
    const gap = now - this.tickedAt;
    this.tickedAt = now;
    if (gap <= SLEEP_MS && this.vault.download.state === 'running') this.uncountedMs += gap;
    if (this.uncountedMs < 1000) return;
    this.vault.note({ elapsedMs: this.vault.download.elapsedMs + this.uncountedMs });
    this.uncountedMs = 0;
  }

  private async learn(ending: Ending): Promise<void> {
    const { lane } = ending;
    const { attempts } = lane;
    try {
      if (!lane.asked) attempts.plainNext = false;
      if (await this.closing.learn(ending)) return;
      let { error } = ending;
      if (error === undefined && lane.gained) {
        attempts.progressed();
        attempts.span =
          attempts.span > this.context.tuning.window ? Infinity : Math.ceil(attempts.span * 1.25);
        if (!lane.stopped) attempts.speed = lane.meter.speed(this.context.clock.now());
      } else if (error === undefined && !lane.stopped && lane.delivering && this.stillNeeds(lane)) {
        error = new ProblemError({ kind: 'odd-reply', host: hostOf(this.sourceAt(lane.source).url) }, true);
      }
      if (error === undefined) return;
      if (lane.purpose === 'probe' && error instanceof ProblemError && error.passing) attempts.probed = false;
      const othersDeliver = this.connections
        .on(lane.source)
        .some((other) => other !== lane && other.delivering);
      // One whole reply is one version, whatever a second request is told meanwhile.
      if (lane.purpose === 'probe' && lane.status === 200 && othersDeliver)
        return void (attempts.probed = true);
      await absorbSetback(this.context, this.vault, { lane, error, othersDeliver });
    } finally {
      this.connections.release(lane);
    }
  }

  /** The lane ended without bringing what it was sent for. */
  private stillNeeds({ purpose, claim }: Ending['lane']): boolean {
    const { total } = this.vault.download;
    if (purpose === 'end-check') return total === claim.start;
    return neededOf(this.vault.download).some(({ start, end }) => start < claim.end && end > claim.start);
  }

  private startChores(inHand: boolean): void {
    const { download } = this.vault;
    const { behind } = this.hash;
    if (wantsChecksumSearch(this.context, download))
      this.chore('search', () => searchChecksum(this.context, this.vault, this.over.signal));
    const worthIt =
      download.checksum || (inHand ? behind <= HASH_NOW_BYTES : this.connections.speed < HASH_LATER_SPEED);
    if (behind > 0 && worthIt) this.chore('hash', () => this.hash.advance(this.over.signal));
  }

  private chore(name: 'hash' | 'search', work: () => Promise<void>): void {
    if (this.chores.has(name)) return;
    const done = work()
      .catch((error: unknown) => void (error instanceof ChunkLost || (this.failure = { error })))
      .then(() => {
        this.chores.delete(name);
        this.bell.ring();
      });
    this.chores.set(name, done);
  }

  private async openCheck(refused: Set<Host>): Promise<void> {
    const ready = this.dispatcher.readySources();
    const source = ready.find((index) => this.sourceAt(index).ranges) ?? ready[0];
    if (source === undefined) return;
    const plan = await this.closing.plan(source, this.attemptsOf(source));
    if (plan) this.connections.open(plan, refused);
    else this.bell.ring();
  }

  private async finish(digests: Awaited<ReturnType<PrefixHash['digests']>>): Promise<Changes | undefined> {
    const { vault } = this;
    this.connections.waitOn(new Set());
    const pending = this.chores.size > 0 || (vault.download.checksum && !digests);
    if (pending || vault.download.hasPieces) {
      if (vault.download.state !== 'verifying')
        vault.note({ state: 'verifying', problem: undefined, retryAt: undefined });
      if (pending) return undefined;
    }
    // Hashing may have found a damaged chunk since the caller looked.
    if (prefixOf(vault.download.stored) < (vault.download.total ?? Infinity)) return void this.bell.ring();
    this.concludedWith = vault.download.checksum;
    const outcome = await conclude(this.context, vault, digests, this.over.signal);
    this.bell.ring();
    return outcome;
  }

  /** With no request open: how the download waits, unless one can be made in a moment. */
  private waitFor(sources: number[]): Changes | undefined {
    const now = this.context.clock.now();
    const readyAt = (index: number): number =>
      Math.max(this.attemptsOf(index).notBefore, this.connections.hostOf(index).holdUntil);
    const [soonest] = sources.toSorted((a, b) => readyAt(a) - readyAt(b));
    if (soonest === undefined || readyAt(soonest) - now < SHORT_WAIT_MS) return undefined;
    return restForSource(this.sourceAt(soonest), this.attemptsOf(soonest), readyAt(soonest));
  }

  private outcomeOf(error: unknown): Changes | undefined {
    if (error instanceof ChunkLost) return void this.bell.ring();
    const now = this.context.clock.now();
    return restAfterFailure(this.vault.download, problemOf(error), now, now - this.startedAt);
  }

  private sourceAt(index: number): Source {
    return this.vault.download.sources[index] as Source;
  }
}
