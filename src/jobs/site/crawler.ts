import { storedBytes, type Download } from '../../model/download';
import { ProblemError, problemOf, type Problem } from '../../model/problem';
import { originOf } from '../../model/jobs/reap';
import { outcomeOfFailure, type Address } from '../../model/jobs/reap-address';
import type { StatusEvent } from '../../model/status';
import { Signal, type Clock } from '../../lib/waiting';
import { finalize, probeUnreached } from './finalize';
import type { Frontier } from './frontier';
import { HostQueue } from './host-queue';
import { lossOf } from './losses';
import type { ReapPorts } from './ports';
import { Processor } from './processor';
import { RetryPolicy } from './retry-policy';
import { UnreadPages } from './unread';

const SERVERS_AT_ONCE = 16;
/** Visits beyond the connections, so that the next request is ready while earlier replies are read. */
const AHEAD = 4;
/** A commit costs far more than a page in it. This is also the most work that a crash can lose. */
const COMMIT_MS = 150;
const POLL = { holdMs: 5000, storeMs: 2000, downloadMs: 100, moreForEachMs: 2 };

/** How a run ends. */
export interface Ending {
  event: StatusEvent;
  heldAt?: string;
}

/** Full storage needs the user, but is also tried again, since room may come back by itself. */
export function blockedBy(problem: Problem, clock: Clock): StatusEvent {
  const retry = { retryAt: clock.date() + POLL.storeMs, waitMs: POLL.storeMs };
  return { type: 'block', problem, retry: problem.kind === 'storage-full' ? retry : undefined };
}

/** Works on a reap until its frontier is empty, it needs the user, or it is stopped. */
export class Crawler {
  private readonly queues = new Map<string, HostQueue>();
  private readonly visits = new Map<string, Promise<void>>();
  /** Addresses that will be back in their queues after a while. */
  private readonly delayed = new Set<string>();
  /** How each download stood at the last look. */
  private readonly watched = new Map<string, Download>();
  private readonly stopping = new AbortController();
  private readonly wakeUp: Signal;
  private readonly processor: Processor;
  private readonly policy: RetryPolicy;
  private startProblem?: Problem;
  private storeProblem?: Problem;
  private nextCommitAt = 0;

  constructor(
    private readonly ports: ReapPorts,
    private readonly frontier: Frontier,
  ) {
    this.wakeUp = new Signal(ports.clock);
    this.processor = new Processor(ports, frontier, this.stopping.signal);
    this.policy = new RetryPolicy(
      ports,
      () => frontier.reap.root,
      (url) => this.processor.head(url),
    );
  }

  /** Undefined if it was stopped. The caller stores the ending with the last changes. */
  async run(): Promise<Ending | undefined> {
    const { frontier } = this;
    frontier.watch((address) => this.enqueue(address));
    for (const address of frontier.all()) if (!address.outcome) this.enqueue(address);
    const unread = new UnreadPages(this.ports, frontier);
    while (!this.stopping.signal.aborted) {
      if (!this.hasWork() && (await unread.follow())) continue;
      if (!this.hasWork() && !probeUnreached(frontier)) break;
      const hold = this.ports.engine.hold();
      const waits = [hold ? POLL.holdMs : this.startVisits(), this.commitIfDue(hold)];
      await this.wakeUp.wait(Math.min(...waits));
    }
    await Promise.all(this.visits.values());
    frontier.watch(undefined);
    if (this.startProblem) return this.withdraw(this.startProblem);
    if (this.stopping.signal.aborted) return undefined;
    finalize(frontier);
    const loss = lossOf(frontier);
    if (loss) return this.withdraw(loss);
    for (const url of this.delayed) {
      const { name, status } = this.watched.get(url) ?? {};
      if (status?.problem) return { event: { type: 'block', problem: status.problem }, heldAt: name };
    }
    frontier.keepOnly('copy');
    const { isOverLimit, options } = frontier.reap;
    if (isOverLimit)
      return { event: { type: 'block', problem: { kind: 'address-limit', limit: options.maxAddresses } } };
    if (frontier.all().some(({ reason, guessed }) => reason === 'queries' && !guessed))
      return {
        event: {
          type: 'block',
          problem: { kind: 'address-limit', limit: options.maxQueries, of: 'queries' },
        },
      };
    return { event: { type: 'complete' } };
  }

  /** Goes back to the last finished run's result. Resume then starts this run again. */
  private withdraw(problem: Problem): Ending {
    this.frontier.keepOnly('replaced');
    this.frontier.begin(false, this.frontier.reap.fast);
    return { event: { type: 'block', problem } };
  }

  stop(): void {
    this.stopping.abort();
    this.wakeUp.notify();
  }

  /** Tries at once, unless a server asked for the wait. */
  wake(): void {
    for (const queue of this.queues.values())
      if (queue.wait && queue.wait.problem.kind !== 'rate-limited') queue.hold({ ...queue.wait, until: 0 });
    this.wakeUp.notify();
  }

  /** A download that needs the user is no work. */
  private hasWork(): boolean {
    if (this.queues.size > 0 || this.storeProblem) return true;
    return [...this.delayed].some((url) => this.watched.get(url)?.status.state !== 'blocked');
  }

  private enqueue(address: Address): void {
    if (this.visits.has(address.url) || this.delayed.has(address.url)) return;
    const origin = originOf(address.url);
    const queue = this.queues.get(origin) ?? new HostQueue();
    this.queues.set(origin, queue);
    queue.add(address);
    this.wakeUp.notify();
  }

  /** Returns how long it is until more are due. */
  private startVisits(): number {
    const now = this.ports.clock.now();
    let dueInMs = Infinity;
    let servers = 0;
    for (const queue of this.frontier.isBacklogged ? [] : this.queues.values()) {
      if (queue.wait && queue.wait.until > now) dueInMs = Math.min(dueInMs, queue.wait.until - now);
      else if (servers++ < SERVERS_AT_ONCE) {
        const width = queue.wait ? 1 : this.frontier.reap.options.connections + AHEAD;
        for (let url; (url = queue.take(width));) this.visits.set(url, this.attend(queue, url));
      }
    }
    return dueInMs;
  }

  /** Returns how long it is until the next commit is due. */
  private commitIfDue(hold: Problem | undefined): number {
    const { frontier, ports } = this;
    const problems = [...this.queues.values()].map(({ wait }) => wait?.problem);
    if (problems.length === 0)
      problems.push(...[...this.delayed].map((url) => this.watched.get(url)?.status.problem));
    const shared = problems.every(Boolean) ? problems[0] : undefined;
    const problem: Problem | undefined = this.storeProblem ?? hold ?? shared;
    const isNews = problem?.kind !== frontier.reap.status.problem?.kind;
    if (!isNews && !frontier.hasChanges && !this.storeProblem) return Infinity;
    const dueInMs = this.nextCommitAt - ports.clock.now();
    if (dueInMs > 0) return dueInMs;

    this.nextCommitAt = Infinity;
    if (problem?.kind === 'storage-full') frontier.move(blockedBy(problem, ports.clock));
    else frontier.move(problem ? { type: 'wait', problem } : { type: 'run' });
    void frontier
      .flush()
      .then(() => undefined, problemOf)
      .then(async (failure) => {
        this.storeProblem = failure;
        if (failure) await ports.store.announce(frontier.reap).catch(() => undefined);
        this.nextCommitAt =
          ports.clock.now() + (failure ? POLL.storeMs : frontier.isBacklogged ? 0 : COMMIT_MS);
        this.wakeUp.notify();
      });
    return Infinity;
  }

  private async attend(queue: HostQueue, url: string): Promise<void> {
    const delayMs = await this.process(url, queue).catch((error: unknown) => this.failed(url, queue, error));
    this.visits.delete(url);
    queue.finish(url);
    const comeBack = (): void => {
      this.delayed.delete(url);
      const address = this.frontier.get(url);
      if (address && !address.outcome) this.enqueue(address);
      this.wakeUp.notify();
    };
    if (delayMs) {
      this.delayed.add(url);
      this.ports.clock.after(delayMs, comeBack);
    } else comeBack();
    if (queue.isEmpty) this.queues.delete(originOf(url));
    this.wakeUp.notify();
  }

  /** Returns how long to wait before the next look at the address, if it needs one. */
  private async process(url: string, queue: HostQueue): Promise<number | undefined> {
    const address = this.frontier.get(url);
    if (!address || address.outcome) return undefined;
    const signal = AbortSignal.any([this.stopping.signal, this.policy.signalOf(url)]);
    signal.throwIfAborted();
    const last = this.watched.get(url);
    const failures = this.policy.failuresOf(url);
    const download = await this.processor.process({ address, failures, isFirstLook: !last, signal });
    if (download) this.watched.set(url, download);
    else this.watched.delete(url);
    if (!download || (last && storedBytes(download) > storedBytes(last))) this.policy.answered(url);
    else if (download.status.state === 'waiting' && download.status.retryAt !== last?.status.retryAt)
      // The queue would try for ever, so each of its tries that brings nothing counts as one of the reap's.
      throw new ProblemError(download.status.problem, true);
    queue.hold(undefined);
    return download && POLL.downloadMs + POLL.moreForEachMs * this.watched.size;
  }

  private async failed(url: string, queue: HostQueue, error: unknown): Promise<number | undefined> {
    const { frontier, stopping, ports } = this;
    const claim = frontier.get(url);
    if (stopping.signal.aborted || !claim) return undefined;
    const problem = problemOf(error);
    // The next request waits as long as the server has asked, and the row should say why.
    if (problem.kind === 'rate-limited' && !queue.wait) queue.hold({ problem, until: 0 });
    const decision = await this.policy.decide(claim, error);
    if (stopping.signal.aborted) return undefined;
    queue.hold(decision.kind === 'hold' ? { problem, until: ports.clock.now() + decision.ms } : undefined);
    if (decision.kind !== 'give-up') return decision.kind === 'retry' ? decision.ms : undefined;

    const address = frontier.get(url) ?? claim;
    if (address.role === 'start') {
      this.startProblem = decision.problem;
      this.stop();
    } else this.processor.giveUp(address, outcomeOfFailure(address, decision.problem), decision.problem);
    this.watched.delete(url);
    // A download that has a row of its own stays as the user left it.
    if (address.fetching)
      await ports.engine
        .move(address.fetching.download, { type: 'pause' }, ({ listed }) => !listed)
        .catch(() => undefined);
    return undefined;
  }
}
