import { hostOf } from '../../model/link';
import { ProblemError, problemOf, type Problem } from '../../model/problem';
import { originOf } from '../../model/jobs/reap';
import type { Link } from '../../model/jobs/reap-address';
import { JOB_RETRIES, retryWaitMs } from '../retries';
import type { ReapPorts } from './ports';

/** These say nothing of any server, and pass in the end. */
const THIS_DEVICE: Problem['kind'][] = ['offline', 'relay-down', 'storage-full', 'storage-failed'];

/** Either the whole server waits, or this address does, or it is reported and the reap goes on. */
export type Decision = { kind: 'hold' | 'retry'; ms: number } | { kind: 'give-up'; problem: Problem };

interface Health {
  /** Failures in a row of the server as a whole, and requests in a row that it found too many. */
  outages: number;
  refusals: number;
  lastAnswered?: string;
  patience: AbortController;
}

/** Tells a failing address from a failing server, by asking that server for something else. */
export class RetryPolicy {
  private readonly servers = new Map<string, Health>();
  private readonly failures = new Map<string, number>();
  private readonly refused = new Set<string>();
  private readonly probes = new Map<string, Promise<boolean>>();

  constructor(
    private readonly ports: ReapPorts,
    private readonly root: () => string,
    private readonly head: (url: string) => Promise<void>,
  ) {}

  failuresOf(url: string): number {
    return this.failures.get(url) ?? 0;
  }

  /** Aborts, with the problem as its reason, when the URL's server is given up. */
  signalOf(url: string): AbortSignal {
    const { patience } = this.healthOf(url);
    if (!this.isHome(url) && this.ports.engine.quietMs(url) > JOB_RETRIES.outside.waitMs)
      patience.abort({ kind: 'rate-limited', host: hostOf(url) } satisfies Problem);
    return patience.signal;
  }

  answered(url: string): void {
    this.failures.delete(url);
    Object.assign(this.healthOf(url), { outages: 0, refusals: 0, lastAnswered: url });
  }

  async decide({ url, role }: Link, error: unknown): Promise<Decision> {
    const problem = problemOf(error);
    const health = this.healthOf(url);
    const { retryable = false, retryAfterMs = undefined } = error instanceof ProblemError ? error : {};
    const waitMs = (failures: number): number =>
      retryAfterMs ?? retryWaitMs(failures, this.ports.clock.random());
    const hold = (): Decision => ({ kind: 'hold', ms: waitMs(Math.ceil(++health.outages / 2)) });
    const giveUpServer = (): Decision => {
      health.patience.abort(problem);
      return { kind: 'give-up', problem: health.patience.signal.reason as Problem };
    };
    const isHome = this.isHome(url);
    const tries = JOB_RETRIES.triesByAnswer[problem.kind];

    if (this.signalOf(url).aborted) return giveUpServer();
    if (THIS_DEVICE.includes(problem.kind)) return hold();
    if (!retryable) return { kind: 'give-up', problem };
    const isDropped = problem.kind === 'host-down';
    // Without its start, the reap has nothing to go on with. But a server that answers others is not down.
    if (role === 'start' && !isDropped && (!tries || problem.kind === 'rate-limited')) return hold();
    if (problem.kind === 'rate-limited') {
      if (!isHome && ++health.refusals > JOB_RETRIES.outside.refusals) return giveUpServer();
      this.noteRefusal(url);
    }
    if (!(await this.othersAnswer(url, problem))) {
      const isHopeless = !isHome && health.outages >= JOB_RETRIES.outside.outages;
      return isHopeless && (await this.othersAnswer(this.root(), problem)) ? giveUpServer() : hold();
    }
    const failures = this.failuresOf(url) + 1;
    this.failures.set(url, failures);
    if (failures < (tries ?? JOB_RETRIES.triesOnABadLine))
      return { kind: 'retry', ms: Math.min(waitMs(failures), JOB_RETRIES.longestRestMs) };
    return { kind: 'give-up', problem: isDropped ? { kind: 'connection-cut', host: hostOf(url) } : problem };
  }

  /** While ever new addresses are refused, it is the pace that the server minds, and not one of them. */
  private noteRefusal(url: string): void {
    if (this.refused.has(url)) return;
    for (const other of this.refused) this.failures.delete(other);
    this.refused.add(url);
  }

  private async othersAnswer(url: string, problem: Problem): Promise<boolean> {
    if (isAnswer(problem)) return true;
    const origin = originOf(url);
    const isHome = this.isHome(url);
    const page = isHome ? this.root() : this.healthOf(url).lastAnswered;
    // A gateway may have robots.txt itself, while all that lies behind it is down.
    const robots = isHome && problem.kind === 'server-error' ? undefined : `${origin}/robots.txt`;
    for (const other of [robots, page]) if (other && (await this.answers(other))) return true;
    return false;
  }

  /** Requests that fail together share one probe. */
  private answers(url: string): Promise<boolean> {
    const probe =
      this.probes.get(url) ??
      this.head(url)
        .then(
          () => true,
          (error: unknown) => error instanceof ProblemError && (!error.retryable || isAnswer(error.problem)),
        )
        .finally(() => this.probes.delete(url));
    this.probes.set(url, probe);
    return probe;
  }

  private isHome(url: string): boolean {
    return originOf(url) === originOf(this.root());
  }

  private healthOf(url: string): Health {
    const health = this.servers.get(originOf(url)) ?? {
      outages: 0,
      refusals: 0,
      patience: new AbortController(),
    };
    this.servers.set(originOf(url), health);
    return health;
  }
}

/** The failure itself shows that the server is up. */
function isAnswer(problem: Problem): boolean {
  if (problem.kind === 'server-error') return problem.status < 502;
  return problem.kind === 'unreadable' || problem.kind === 'robots-forbid';
}
