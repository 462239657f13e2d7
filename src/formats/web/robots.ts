import robotsParser from 'robots-parser';

/** The name under which a robots.txt can address this program. */
const AGENT = 'KeepBytes';
const GROUP_LINE = /^\s*(user-agent|allow|disallow|crawl-delay)\s*:/i;

export interface Robots {
  allows(url: string): boolean;
  crawlDelayMs: number;
  sitemaps: string[];
}

export function parseRobots(text: string, origin: string, agent = AGENT): Robots {
  // A byte order mark, even a broken one, is skipped at the start; anywhere else it spoils its line.
  const lines = text.replace(/^[\ufeff\ufffd]/, '').replaceAll('\ufeff', '\ufffd');
  // The parser would end a group of user agents at any other line. Only its rules do.
  const groups = lines.split(/[\r\n]+/).filter((line) => GROUP_LINE.test(line));
  const robots = robotsParser(`${origin}/robots.txt`, unreservedDecoded(groups.join('\n')));
  return {
    allows: (url) => robots.isAllowed(unreservedDecoded(url), agent) !== false,
    crawlDelayMs: Math.max(0, robots.getCrawlDelay(agent) ?? 0) * 1000,
    sitemaps: robotsParser(`${origin}/robots.txt`, lines).getSitemaps(),
  };
}

/** By RFC 9309, `%7E` and `~` are the same, while `%2F` and `/` are not. */
function unreservedDecoded(text: string): string {
  return text.replace(/%([2-7][\da-f])/gi, (escape, hex: string) => {
    const character = String.fromCharCode(parseInt(hex, 16));
    return /[\w.~-]/.test(character) ? character : escape;
  });
}
