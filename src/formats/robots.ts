import robotsParser from 'robots-parser';

/** The name under which a robots.txt can address this program. */
const AGENT = 'KeepBytes';

export interface Robots {
  allows(url: string): boolean;
  crawlDelayMs: number;
  sitemaps: string[];
}

export function parseRobots(text: string, origin: string, agent = AGENT): Robots {
  // A byte order mark, even a broken one, is skipped at the start; anywhere else it spoils its line.
  const lines = text.replace(/^[\ufeff\ufffd]/, '').replaceAll('\ufeff', '\ufffd');
  const robots = robotsParser(`${origin}/robots.txt`, lines);
  return {
    allows: (url) => robots.isAllowed(url, agent) !== false,
    crawlDelayMs: Math.max(0, robots.getCrawlDelay(agent) ?? 0) * 1000,
    sitemaps: robots.getSitemaps(),
  };
}
