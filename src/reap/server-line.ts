import { problemOf, type Problem } from '../model/problem';
import { originOf, type Address } from '../model/reap';
import type { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { pauseMs, remedyFor } from './setbacks';
import { InQueue } from './visit';

const BATCH = 64;
/** Visits beyond the connections, so that the next request is ready while earlier replies are read and stored. */
const AHEAD = 6;
const QUEUE_POLL_MS = 500;
const HOURS_POLL_MS = 5000;

/** What a line does with its addresses. */
export interface Errands {
  process(address: Address, tries: number): Promise<void>;
  giveUp(address: Address, problem: Problem): Promise<void>;
  /** The line has begun or ceased to wait. */
  changed(): void;
}

/** Works through one server's part of the frontier, shallowest first. */
export class ServerLine {
  /** Why it waits, if it does. */
  problem?: Problem;
  private readonly busy = new Map<string, Promise<void>>();
  private readonly later = new Map<string, { at: number; tries: number }>();
  private batch: Address[] = [];
  private stale = true;
  private failures = 0;
  private holdUntil = 0;
  private notify?: () => void;

  constructor(
    private readonly ports: ReapPorts,
    private readonly frontier: Frontier,
    private readonly origin: string,
    private readonly ranges: Errands,
  ) {}

  /** The frontier has changed. */
  poke(): void {
    this.stale = true;
    this.notify?.();
  }

  /** Tries at once, unless the server asked for the wait. */
  wake(): void {
    if (this.problem?.kind !== 'rate-limited') this.holdUntil = 0;
    this.poke();
  }

  /** Calls `onEnd` in the same turn in which it finds nothing left, so that no poke is lost. */
  async run(signal: AbortSignal, onEnd: () => void): Promise<void> {
    const { clock } = this.ports;
    while (!signal.aborted) {
      const rung = new Promise<void>((resolve) => (this.notify = resolve));
      await this.fill(signal).catch((error: unknown) => this.hold(error));
      if (!this.stale && this.busy.size + this.later.size + this.batch.length === 0) break;
      const times = [this.holdUntil, ...[...this.later.values()].map(({ at }) => at)];
      const wait = Math.min(...times.map((at) => at - clock.now()).filter((ms) => ms > 0), HOURS_POLL_MS);
      const cancel = clock.after(wait, () => this.poke());
      await rung;
      cancel();
    }
    if (signal.aborted) await Promise.all(this.busy.values());
    onEnd();
  }

  private async fill(signal: AbortSignal): Promise<void> {
    const { clock, engine } = this.ports;
    if (!engine.isWithinHours()) return this.show({ kind: 'outside-hours' });
    if (this.problem?.kind === 'outside-hours') this.show(undefined);
    const width = (): number => (this.problem ? 1 : this.frontier.reap.options.connections + AHEAD);
    while (!signal.aborted && this.busy.size < width() && this.holdUntil <= clock.now()) {
      if (this.batch.length === 0 && this.stale) await this.load();
      const address = this.batch.shift();
      if (!address || signal.aborted) return;
      this.busy.set(address.url, this.attend(address, signal));
    }
  }

  private async load(): Promise<void> {
    this.stale = false;
    const now = this.ports.clock.now();
    const busy = new Set(this.busy.keys());
    const resting = new Set([...this.later].filter(([, { at }]) => at > now).map(([url]) => url));
    const count = BATCH + busy.size + resting.size;
    const waiting = await this.ports.store.frontier(this.frontier.reap.id, this.origin, count);
    const due = waiting.filter(({ url }) => !resting.has(url));
    // Until the shallowest are done, a shorter way to anything two levels down may yet be found.
    const deepest = (due[0]?.depth ?? 0) + 1;
    this.batch = due.filter(({ url, depth }) => !busy.has(url) && depth <= deepest);
  }

  private async attend(address: Address, signal: AbortSignal): Promise<void> {
    const tries = this.later.get(address.url)?.tries ?? 0;
    this.later.delete(address.url);
    try {
      await this.ranges.process(address, tries);
      this.failures = 0;
      this.show(undefined);
    } catch (error) {
      if (!signal.aborted)
        await this.setBack(address, tries, error).catch((failure: unknown) => this.hold(failure));
    }
    this.busy.delete(address.url);
    this.poke();
  }

  private async setBack(address: Address, tries: number, error: unknown): Promise<void> {
    const { clock } = this.ports;
    if (error instanceof InQueue)
      return void this.later.set(address.url, { at: clock.now() + QUEUE_POLL_MS, tries: tries || 1 });
    const isHome = this.origin === originOf(this.frontier.reap.root);
    const remedy = remedyFor({ error, tries, serverFailures: this.failures, isHome });
    if (remedy === 'hold') return this.hold(error);
    if (remedy === 'retry') {
      if (tries === 0) this.failures++;
      this.later.set(address.url, {
        at: clock.now() + pauseMs(error, tries, clock.random()),
        tries: tries + 1,
      });
    } else await this.ranges.giveUp(address, problemOf(error));
    this.show(undefined);
  }

  private hold(error: unknown): void {
    const { clock } = this.ports;
    this.stale = true;
    // Requests that fail together are one failure.
    if (this.holdUntil > clock.now()) return;
    this.holdUntil = clock.now() + pauseMs(error, this.failures++, clock.random());
    this.show(problemOf(error));
  }

  private show(problem: Problem | undefined): void {
    if (problem?.kind === this.problem?.kind) return;
    this.problem = problem;
    this.ranges.changed();
  }
}
