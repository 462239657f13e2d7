import { parseRobots, type Robots } from '../formats/robots';
import { parseUrl } from '../formats/url';
import type { Politeness } from '../model/download';
import { keyOf } from '../model/link';
import { ProblemError, type Problem } from '../model/problem';
import { originOf, type Address, type Reap } from '../model/reap';
import type { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { visit } from './visit';

/** How much of a robots.txt must be read, by RFC 9309. */
const ROBOTS_BYTES = 512_000;
/** The server answered, and has no rules to give. Without CORS, its 404 cannot be told from any other reply. */
const NO_RULES: Problem['kind'][] = [
  'not-found',
  'gone',
  'forbidden',
  'login-needed',
  'refused',
  'bad-redirect',
  'unreadable',
  'error-page',
];

/** Reads each server's robots.txt once, before anything else is asked of it. */
export class RobotsDesk {
  private readonly known = new Map<string, Promise<Robots>>();

  constructor(
    private readonly ports: ReapPorts,
    private readonly frontier: Frontier,
    private readonly signal: AbortSignal,
  ) {}

  /** Rejects while the rules cannot be read, since they may forbid anything. */
  of(origin: string, tries: number): Promise<Robots> {
    let robots = this.known.get(origin);
    if (!robots) {
      robots = this.read(origin, tries).then((text) => parseRobots(text, origin));
      this.known.set(origin, robots);
      robots.catch(() => this.known.delete(origin));
    }
    return robots;
  }

  private async read(origin: string, tries: number): Promise<string> {
    const { ports, frontier, signal } = this;
    const { id, root, options } = frontier.reap;
    if (!origin.startsWith('http') || !(options.obeyRobots || options.obeyCrawlDelay)) return '';
    const url = `${origin}/robots.txt`;
    const [stored] = await ports.store.addresses(id, [url]);
    const depth = origin === originOf(root) ? 0 : 1;
    const address: Address = { reap: id, url, role: 'robots', depth, kept: stored?.kept };
    try {
      const { result, document } = await visit(ports, frontier, {
        address,
        politeness: mannersOf(frontier.reap),
        tries,
        signal,
      });
      if (result.kept && !stored) await frontier.commit({ settled: { ...address, ...result }, found: [] });
      return new TextDecoder().decode(document?.bytes.subarray(0, ROBOTS_BYTES));
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      const { problem } = error;
      if (NO_RULES.includes(problem.kind) || (problem.kind === 'server-error' && !options.obeyRobots))
        return '';
      throw problem.kind === 'server-error' && problem.status === 500
        ? new ProblemError({ kind: 'robots-forbid', host: problem.host, unreadable: true }, true)
        : error;
    }
  }
}

export function mannersOf({ options }: Reap, robots?: Robots): Politeness {
  const crawlDelayMs = options.obeyCrawlDelay ? (robots?.crawlDelayMs ?? 0) : 0;
  return { connections: options.connections, delayMs: Math.max(options.delayMs, crawlDelayMs) };
}

/** Those that robots.txt names, or else the usual one. */
export function sitemapsOf({ id, options }: Reap, start: Address, robots: Robots): Address[] {
  if (!options.sitemaps || options.depth === 0 || !start.url.startsWith('http')) return [];
  const sitemap = { reap: id, role: 'sitemap', depth: 0 } as const;
  const from = `${originOf(start.url)}/robots.txt`;
  const named = robots.sitemaps
    .flatMap((link) => parseUrl(link, from) ?? [])
    .filter(({ protocol }) => /^https?:$/.test(protocol))
    .map(({ href }) => ({ ...sitemap, url: keyOf(href), from }));
  const usual = `${originOf(start.url)}/sitemap.xml`;
  return named.length > 0 || !robots.allows(usual) ? named : [{ ...sitemap, url: usual }];
}
