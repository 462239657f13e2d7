import { isWantedWhole } from '../../model/asks';
import type { Checksum } from '../../model/checksum';
import {
  changed,
  checksumOf,
  hasHashes,
  type Changes,
  type Download,
  type Source,
} from '../../model/download';
import { lackOf } from '../../model/evidence';
import type { Live } from '../../model/live';
import { problemOf } from '../../model/problem';
import { ABORTED } from '../../lib/abort';
import { prefixOf } from '../../lib/range';
import { Signal } from '../../lib/waiting';
import type { Context } from '../context';
import type { Host } from '../http/hosts';
import { SLEEP_MS } from '../http/policies';
import { neededOf, secondReadingOf } from '../stored/coverage';
import { finalize, matchesChecksum } from '../verify/finalize';
import type { Digests } from '../stored/hashing';
import { applyImportedChecksum } from '../stored/imported-checksums';
import { passTurn } from '../verify/repair';
import { SeamEvidence } from '../ingest/seams';
import { lastResortOf, usableSources } from '../stored/sources';
import { ChunkLost, type StoredDownload } from '../stored/stored-download';
import { hasAllWanted } from '../stored/wanted';
import { Mismatch, NoRoom, writeChunk, type Arrived } from '../ingest/write';
import { BackgroundWork } from './background-work';
import { Connections } from './connections';
import { FinalChecks } from './final-checks';
import { Race } from './race';
import { RangeAllocator } from './range-allocator';
import type { EndedRequest } from './range-request';
import { learnFromRequest } from './retry-policy';
import type { TransferMemory } from './source-health';
import { eventOf, waitAfterFailure, waitForSource } from './wait';

const TICK_MS = 250;
/** A shorter wait is sat out; for a longer one the download gives up its slot in the queue. */
const SHORT_WAIT_MS = 700;

/** What a transfer does next. A second reading, a repair or a longer file leads back to `fetching`. */
type Phase = 'fetching' | 'checking' | 'second-reading' | 'disconnecting' | 'finalizing';

/** One download's turn in the queue: it runs until the file is complete, must wait, needs the user, or is stopped. */
export class Transfer {
  private readonly wakeUp: Signal;
  private readonly connections: Connections;
  private readonly allocator: RangeAllocator;
  private readonly race: Race;
  private readonly finalChecks: FinalChecks;
  private readonly background: BackgroundWork;
  private readonly over = new AbortController();
  private finalizedWith?: Checksum;
  private lookedUpWith: unknown[] = [];
  private readonly startedAt: number;
  private tickedAt: number;
  private uncountedMs = 0;

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
    private readonly memory: TransferMemory,
    /** Called when the whole of a small file has arrived, before it is stored. */
    onArrived: () => void,
  ) {
    this.wakeUp = new Signal(context.clock);
    this.connections = new Connections(context, stored, this.wakeUp, memory, {
      onArrived,
      beforeBlob: () => this.background.catchUp(),
    });
    this.race = new Race(context, stored, this.connections);
    this.finalChecks = new FinalChecks(context, stored);
    this.background = new BackgroundWork(context, stored, this.wakeUp, this.over.signal);
    this.allocator = new RangeAllocator(context, stored, this.connections, this.background.load);
    this.startedAt = this.tickedAt = context.clock.now();
  }

  get silentMs(): number {
    return this.context.clock.now() - this.connections.lastReadAt;
  }

  /** It could be stopped now, and lose nothing by it. A link that has yet to answer may work only once. */
  get canYield(): boolean {
    const { version, sources } = this.stored.download;
    const mustGoOn = [...this.connections.requests].some((request) => request.mustNotStop);
    return version !== undefined && !mustGoOn && sources.every(({ ranges }) => ranges !== 'whole');
  }

  /** Stopping it now would lose what has arrived, or the file. */
  get cannotResume(): boolean {
    return [...this.connections.requests].some((request) => request.cannotResume);
  }

  live(): Live {
    return this.connections.live();
  }

  /** After a sleep, connections are most likely dead without a sign of it. */
  reconnect(): void {
    this.stored.log('The device slept; reconnecting');
    this.connections.doubt();
  }

  nudge(): void {
    this.wakeUp.notify();
  }

  async run(signal: AbortSignal): Promise<void> {
    const { stored } = this;
    const stop = (): void => {
      this.over.abort(ABORTED);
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
    await Promise.all([this.connections.close(), ...this.background.running.values()]);

    const elapsedMs = stored.download.elapsedMs + this.uncountedMs;
    const changes: Changes = { elapsedMs, event: { type: 'interrupt' }, ...outcome };
    const { state, problem } = changed(stored.download, changes).status;
    if (outcome) stored.log(`Now ${state}${problem ? `: ${problem.kind}` : ''}`);
    // Where not even the record can be stored, the user must still hear why.
    await stored
      .update((download) => (this.isOutdated(download, outcome) ? { event: { type: 'requeue' } } : changes))
      .catch((error: unknown) => stored.note({ ...this.outcomeOf(error), elapsedMs }));
  }

  /** The user gave a checksum, or asked for more, in the moment between the outcome and its record. */
  private isOutdated(download: Download, outcome?: Changes): boolean {
    if (outcome?.event?.type === 'pause') return !hasAllWanted(download);
    return outcome?.event?.type === 'complete' && checksumOf(download) !== this.finalizedWith;
  }

  private async step(): Promise<Changes | undefined> {
    const { stored, connections } = this;
    this.keepTime();
    const unwritten = this.memory.takeUnwritten();
    if (unwritten) await this.writeUnwritten(unwritten);
    for (let ended; (ended = connections.takeEnded());) await this.learn(ended);
    this.background.throwIfFailed();
    this.race.judge();
    connections.prune();
    for (const request of connections.requests) if (request.from.dropped) request.stop();

    const inHand = neededOf(stored.download).length === 0;
    if (!inHand && hasAllWanted(stored.download)) return { event: { type: 'pause' } };
    // Its name is known by the time that it has any bytes, so this comes before it can be complete.
    if (this.mayBeListedAnew()) await applyImportedChecksum(this.context, stored);
    if (inHand || isWantedWhole(stored.download)) this.background.startDue(inHand, connections.speed);
    const digests = await this.background.hash.digests();
    const phase = this.phaseOf(inHand, digests);
    switch (phase) {
      case 'disconnecting':
        // That stores what had arrived, which may replace suspect bytes: the digests must be taken again.
        await connections.close();
        return void this.wakeUp.notify();
      case 'second-reading':
        stored.log(`Reading it a second time: ${lackOf(stored.download)}`);
        await stored.update((download) => ({ ...secondReadingOf(download), event: { type: 'verify' } }));
        return void this.wakeUp.notify();
      case 'finalizing':
        return this.finish(digests);
      default:
        return this.makeRequests(phase);
    }
  }

  /** Looking a download up in the checksum files is slow, so that waits until either has changed. */
  private mayBeListedAnew(): boolean {
    const { name, given, version } = this.stored.download;
    const before = this.lookedUpWith;
    this.lookedUpWith = [this.context.imported.lists, name, given, version?.place];
    return this.context.imported.lists.length > 0 && this.lookedUpWith.some((now, at) => now !== before[at]);
  }

  private phaseOf(inHand: boolean, digests: Digests | undefined): Phase {
    const { download } = this.stored;
    const isIdle = !this.connections.requests.size;
    // A checksum says more than any further request could.
    if (matchesChecksum(download, digests)) return isIdle ? 'finalizing' : 'disconnecting';
    if (!inHand) return 'fetching';
    if (!isIdle) return 'checking';
    if (hasHashes(download) && download.totalConfirmed) return 'finalizing';
    if (!this.finalChecks.done) return 'checking';
    // A checksum that is still being looked for would spare the second reading.
    return !this.background.running.has('search') && secondReadingOf(download)
      ? 'second-reading'
      : 'finalizing';
  }

  private async writeUnwritten(arrived: Arrived): Promise<void> {
    await writeChunk(
      this.stored,
      arrived,
      new SeamEvidence(arrived.start, this.context.tuning.overlap),
    ).catch((error: unknown) => {
      if (!(error instanceof Mismatch)) throw error;
    });
    this.stored.note({ event: { type: 'run' } });
  }

  private async makeRequests(phase: 'fetching' | 'checking'): Promise<Changes | undefined> {
    const { stored, connections } = this;
    const refused = new Set<Host>();
    const sources = usableSources(stored.download);
    const failing = !connections.requests.size && sources.every((index) => this.keepsFailing(index));
    const passed = failing && passTurn(stored.download);
    if (passed) return void (await stored.update(passed));
    if (!sources.length && !connections.requests.size)
      return { event: { type: 'block', problem: lastResortOf(stored.download) } };
    if (phase === 'fetching') this.allocator.allocate(refused, this.background.running.has('search') ? 1 : 0);
    else if (!connections.requests.size) await this.openCheck(refused);
    connections.endReserves();
    this.race.startIfDue(refused);
    connections.waitOn(refused);
    return connections.requests.size ? undefined : this.waitFor(sources);
  }

  private keepsFailing(source: number): boolean {
    const { failures, problem } = this.memory.healthOf(source);
    return failures >= 3 && !['offline', 'relay-down', 'rate-limited'].includes(problem?.kind ?? '');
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

  private async learn(ended: EndedRequest): Promise<void> {
    const { request } = ended;
    this.race.judge(ended.error === undefined && !request.stopped ? request : undefined);
    try {
      if (!request.asked && !request.stopped) request.health.choose({ plainNext: false });
      if (await this.finalChecks.learn(ended)) return;
      await learnFromRequest(this.context, this.stored, ended, this.connections.requests);
    } finally {
      this.connections.release(request);
    }
  }

  private async openCheck(refused: Set<Host>): Promise<void> {
    const ready = this.allocator.readySources();
    const source = ready.find((index) => this.sourceAt(index).ranges) ?? ready[0];
    if (source === undefined) return;
    this.connections.open(await this.finalChecks.plan(source, this.memory.healthOf(source)), refused);
  }

  private async finish(digests: Digests | undefined): Promise<Changes | undefined> {
    const { stored } = this;
    this.connections.waitOn(new Set());
    const pending = this.background.running.size > 0 || (checksumOf(stored.download) && !digests);
    if (pending || stored.download.given.hasPieces) {
      if (stored.download.status.state !== 'verifying') stored.note({ event: { type: 'verify' } });
      if (pending) return undefined;
    }
    // Hashing may have found a damaged chunk since the caller looked.
    if (prefixOf(stored.download.stored) < (stored.download.total ?? Infinity))
      return void this.wakeUp.notify();
    // A checksum that was expected a moment ago may be gone.
    if (secondReadingOf(stored.download)) return void this.wakeUp.notify();
    const { doubts, total = 0, secondReading } = stored.download;
    if (
      doubts.includes('surplus') &&
      secondReading !== 'skipped' &&
      !matchesChecksum(stored.download, digests)
    )
      return { event: { type: 'block', problem: { kind: 'overrun', announced: total } } };
    this.finalizedWith = checksumOf(stored.download);
    const outcome = await finalize(this.context, stored, digests, this.over.signal);
    this.wakeUp.notify();
    return outcome;
  }

  /** With no request open: how the download waits, unless one can be made in a moment. */
  private waitFor(sources: number[]): Changes | undefined {
    const now = this.context.clock.now();
    const readyAt = (index: number): number =>
      Math.max(this.memory.healthOf(index).notBefore, this.connections.hostOf(index).holdUntil);
    const [soonest] = sources.toSorted((a, b) => readyAt(a) - readyAt(b));
    if (soonest === undefined || readyAt(soonest) - now < SHORT_WAIT_MS) return undefined;
    const wait = waitForSource(this.sourceAt(soonest), this.memory.healthOf(soonest), readyAt(soonest) - now);
    return { event: eventOf(wait, this.context.clock.date()) };
  }

  private outcomeOf(error: unknown): Changes | undefined {
    this.lookedUpWith = [];
    if (error instanceof ChunkLost) return void this.wakeUp.notify();
    if (error instanceof NoRoom) this.memory.keep(error.arrived);
    const { clock } = this.context;
    const wait = waitAfterFailure(this.stored.download, problemOf(error), clock.now() - this.startedAt);
    return { event: eventOf(wait, clock.date()) };
  }

  private sourceAt(index: number): Source {
    return this.stored.download.sources[index] as Source;
  }
}
