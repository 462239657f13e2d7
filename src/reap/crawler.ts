import { hasFileName } from '../formats/file-types';
import { hostOf } from '../model/link';
import { ProblemError, type Problem } from '../model/problem';
import { originOf, type Address, type Crawl } from '../model/reap';
import { addressesIn } from './discover';
import type { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { mannersOf, RobotsDesk, sitemapsOf } from './robots-desk';
import { inScope, reasonToSkip } from './scope';
import { ServerLine } from './server-line';
import { visit, type Visited } from './visit';

const SERVERS_AT_ONCE = 16;
const MAX_HOPS = 10;

type Ending = Pick<Crawl, 'state' | 'problem'>;

/** One spell of work on a reap: until its frontier is empty, it needs the user, or it is stopped. */
export class Crawler {
  private readonly lines = new Map<string, ServerLine>();
  private readonly nextOrigins = new Set<string>();
  private readonly robots: RobotsDesk;
  private readonly stopping = new AbortController();
  private blocker?: Problem;
  private onIdle?: () => void;

  constructor(
    private readonly ports: ReapPorts,
    private readonly frontier: Frontier,
  ) {
    this.robots = new RobotsDesk(ports, frontier, this.stopping.signal);
  }

  /** How the reap now stands; undefined if it was stopped. */
  async run(): Promise<Ending | undefined> {
    const { frontier, stopping } = this;
    frontier.onWork = (origin) => this.attend(origin);
    for (const origin of await this.ports.store.origins(frontier.reap.id)) this.attend(origin);
    if (this.lines.size > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
    frontier.onWork = undefined;
    if (this.blocker) return { state: 'blocked', problem: this.blocker };
    return stopping.signal.aborted ? undefined : { state: 'done', problem: undefined };
  }

  stop(): void {
    this.stopping.abort();
    for (const line of this.lines.values()) line.poke();
  }

  wake(): void {
    for (const line of this.lines.values()) line.wake();
  }

  private attend(origin: string): void {
    const known = this.lines.get(origin);
    if (known) return known.poke();
    if (this.stopping.signal.aborted) return;
    if (this.lines.size >= SERVERS_AT_ONCE) return void this.nextOrigins.add(origin);
    this.nextOrigins.delete(origin);
    const line = new ServerLine(this.ports, this.frontier, origin, {
      process: (address, tries) => this.process(address, tries),
      giveUp: (address, problem) => this.giveUp(address, problem),
      changed: () => this.showState(),
    });
    this.lines.set(origin, line);
    void line.run(this.stopping.signal, () => {
      this.lines.delete(origin);
      const [next] = this.nextOrigins;
      if (next) this.attend(next);
      if (this.lines.size === 0) this.onIdle?.();
      else this.showState();
    });
  }

  private showState(): void {
    const problems = [...this.lines.values()].map(({ problem }) => problem);
    const problem = problems.every(Boolean) ? problems[0] : undefined;
    const state = !problem ? 'running' : problem.kind === 'storage-full' ? 'blocked' : 'waiting';
    const { reap } = this.frontier;
    if (!this.stopping.signal.aborted && (state !== reap.state || problem?.kind !== reap.problem?.kind))
      void this.frontier.show({ state, problem });
  }

  private async process(address: Address, tries: number): Promise<void> {
    const { frontier } = this;
    // The options may have changed since an earlier run took it.
    const reason = address.kept ? reasonToSkip(frontier.reap, address) : undefined;
    if (reason) return this.settle(address, { outcome: 'skipped', reason });
    const robots = await this.robots.of(originOf(address.url), tries);
    if (frontier.reap.options.obeyRobots && !robots.allows(address.url)) {
      if (address.role === 'start')
        throw new ProblemError({ kind: 'robots-forbid', host: hostOf(address.url) });
      return this.settle(address, { outcome: 'skipped', reason: 'robots' });
    }
    if (address.role === 'start' && frontier.reap.options.obeyCrawlDelay && robots.crawlDelayMs > 0)
      await frontier.update({ crawlDelayMs: robots.crawlDelayMs });
    const { signal } = this.stopping;
    const { result, document } = await visit(this.ports, frontier, {
      address,
      politeness: mannersOf(frontier.reap, robots),
      tries,
      signal,
    });
    if (address.role === 'start' && document && !frontier.reap.rooted) this.takeRoot(address.url);
    const found = result.movedTo
      ? [this.redirected(address, result.movedTo)]
      : document
        ? await addressesIn(document, address, frontier.reap)
        : [];
    const sitemaps = address.role === 'start' && document ? sitemapsOf(frontier.reap, address, robots) : [];
    await this.settle(address, result, [...found, ...sitemaps]);
  }

  private settle(address: Address, result: Visited['result'], found: Address[] = []): Promise<void> {
    return this.frontier.commit({ settled: { ...address, ...result }, found });
  }

  private async giveUp(address: Address, problem: Problem): Promise<void> {
    const isMissing = problem.kind === 'not-found' || problem.kind === 'gone';
    if (address.role === 'start' && !(isMissing && address.kept)) {
      this.blocker = problem;
      return this.stop();
    }
    // The sitemap that nothing names was only a guess.
    if (address.role === 'sitemap' && !address.from && !address.kept)
      return this.frontier.commit({ dropped: address, found: [] });
    return this.settle(address, { outcome: isMissing && address.kept ? 'gone' : 'failed', problem });
  }

  private redirected(source: Address, url: string): Address {
    const { reap, role, depth, from, hops = 0 } = source;
    if (hops >= MAX_HOPS) throw new ProblemError({ kind: 'bad-redirect', host: hostOf(source.url) });
    const target = new URL(url);
    const { options } = this.frontier.reap;
    // A download link often hands over to a file on another host.
    const mayBeFile = hasFileName(target.pathname) || (options.purpose === 'collect' && target.search !== '');
    const isHandOver = role === 'link' && mayBeFile && !inScope(this.frontier.reap, target);
    return {
      reap,
      url,
      role: isHandOver ? 'download' : role,
      depth,
      from: from ?? source.url,
      hops: hops + 1,
    };
  }

  /** The scope follows a start that redirects out of it, or to the folder of its own name. */
  private takeRoot(url: string): void {
    const { start, options } = this.frontier.reap;
    const stays =
      inScope({ root: start, options }, new URL(url)) && !url.endsWith(`${new URL(start).pathname}/`);
    this.frontier.note({ root: stays ? start : url, rooted: true });
  }
}
