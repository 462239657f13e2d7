import { parseRobots, type Robots } from '../../../formats/web/robots';
import { parseUrl } from '../../../formats/links/url';
import type { Politeness } from '../../../model/download';
import { keyOf } from '../../../model/link';
import { ProblemError, type Problem } from '../../../model/problem';
import { originOf, type Reap } from '../../../model/jobs/reap';
import type { Link } from '../../../model/jobs/reap-address';
import type { Frontier } from '../frontier';
import type { ReapPorts } from '../ports';
import { visit, type Visited } from '../visit';

/** How much of a robots.txt must be read, by RFC 9309. */
const ROBOTS_BYTES = 512_000;
/** Failures count only while the server answers others, so after this many the fault is the file's own. */
const DROPS = 3;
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

interface CachedRules {
  rules: Robots;
  file?: Visited;
}

/** Reads each server's robots.txt once, before anything else is asked of it. */
export class RobotsCache {
  private readonly known = new Map<string, Promise<CachedRules>>();

  constructor(
    private readonly ports: ReapPorts,
    private readonly frontier: Frontier,
    private readonly signal: AbortSignal,
  ) {}

  /** Rejects while the rules cannot be read, since they may forbid anything. */
  of(origin: string, failures: number): Promise<CachedRules> {
    let entry = this.known.get(origin);
    if (!entry) {
      entry = this.read(origin, failures).then((file) => {
        const text = new TextDecoder().decode(file?.document?.bytes.subarray(0, ROBOTS_BYTES));
        return { rules: parseRobots(text, origin), file };
      });
      this.known.set(origin, entry);
      entry.catch(() => this.known.delete(origin));
    }
    return entry;
  }

  private async read(origin: string, failures: number): Promise<Visited | undefined> {
    const { ports, frontier, signal } = this;
    const { options } = frontier.reap;
    if (!origin.startsWith('http') || !(options.obeyRobots || options.obeyCrawlDelay)) return undefined;
    const address = frontier.recordOf({ url: `${origin}/robots.txt`, role: 'robots', depth: 0 });
    try {
      return await visit(ports, frontier.reap, {
        address,
        politeness: politenessOf(frontier.reap),
        failures,
        signal,
      });
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      const { problem } = error;
      const isDropped = problem.kind === 'host-down' && failures >= DROPS;
      const isFailing = isDropped || problem.kind === 'server-error';
      if (NO_RULES.includes(problem.kind) || (isFailing && !options.obeyRobots)) return undefined;
      throw isDropped || (problem.kind === 'server-error' && problem.status === 500)
        ? new ProblemError({ kind: 'robots-forbid', host: problem.host, unreadable: true }, true)
        : error;
    }
  }
}

export function politenessOf({ options }: Reap, robots?: Robots): Politeness {
  const crawlDelayMs = options.obeyCrawlDelay ? (robots?.crawlDelayMs ?? 0) : 0;
  return { connections: options.connections, delayMs: Math.max(options.delayMs, crawlDelayMs) };
}

/** Those that robots.txt names, or else the usual one. */
export function sitemapsOf({ options }: Reap, start: string, robots: Robots): Link[] {
  if (!options.sitemaps || options.depth === 0 || !start.startsWith('http')) return [];
  const from = `${originOf(start)}/robots.txt`;
  const named = robots.sitemaps
    .flatMap((link) => parseUrl(link, from) ?? [])
    .filter(({ protocol }) => /^https?:$/.test(protocol))
    .map(({ href }): Link => ({ url: keyOf(href), role: 'sitemap', depth: 0, from }));
  const usual: Link = { url: `${originOf(start)}/sitemap.xml`, role: 'sitemap', depth: 0, guessed: true };
  return named.length > 0 ? named : [usual];
}
