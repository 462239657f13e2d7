import { kindOfType } from '../../formats/web/page-links';
import { groupBy } from '../../lib/group-by';
import type { Problem } from '../../model/problem';
import { finalUrlOf, isCurrent, isExported, type Address } from '../../model/jobs/reap-address';
import type { Frontier } from './frontier';

/** So few pages that now redirect to one which the site already had have been merged into it. */
const MOST_MERGED = 2;
/** A new version that is this many times smaller, and by this much, may be a notice. */
const COLLAPSE = { times: 4, bytes: 500 };

/** The question to ask where this run would drop most of what the last one had, as under a holding page. */
export function lossOf(frontier: Frontier): Problem | undefined {
  const { acceptsLoss, options, earlierOptions = options } = frontier.reap;
  const all = frontier.all();
  const had = all.filter(({ before, role }) => before && role !== 'robots' && role !== 'sitemap');
  if (acceptsLoss || had.every((address) => isExported(address) && address.outcome !== 'changed'))
    return undefined;

  const present = new Set(all.filter(isCurrent).map(({ copy }) => copy?.sha256));
  const successorOf = ({ url }: Address): string | undefined => {
    const end = frontier.get(finalUrlOf(url, frontier.get));
    return end && isCurrent(end) ? end.copy?.sha256 : undefined;
  };
  // One page that stands in for several different ones is a new version of none.
  const standIns = new Set<string | undefined>();
  for (const [successor, addresses] of groupBy(had, successorOf)) {
    const versions = new Set(addresses.map(({ before }) => before));
    if (versions.size > (versions.has(successor) ? 1 + MOST_MERGED : 1)) standIns.add(successor);
  }
  const isRuledOut = JSON.stringify(options) !== JSON.stringify(earlierOptions);
  const isLost = (address: Address): boolean => {
    const { before, outcome, orphan } = address;
    if (present.has(before) || (isRuledOut && (outcome === 'skipped' || outcome === 'followed')))
      return false;
    const successor = successorOf(address);
    return successor
      ? standIns.has(successor) || hasCollapsed(address)
      : Boolean(orphan) || !isExported(address);
  };
  const lost = had.filter(isLost);
  const replaced = lost.filter(({ outcome }) => outcome === 'changed');
  const collapsed = replaced.filter(hasCollapsed);
  const isMost =
    (lost.length > 1 && lost.length > had.length / 2) ||
    earlierBytes(collapsed) > earlierBytes(had) / 2 ||
    // A holding page may keep the theme, and with it all the pictures and scripts.
    collapsed.filter(wasPage).length > had.filter(wasPage).length / 2 ||
    // Removed pages may well share one notice, but other files do not become alike.
    replaced.filter((address) => !wasPage(address) && standIns.has(address.copy?.sha256)).length >
      MOST_MERGED;
  return isMost
    ? { kind: 'site-shrunk', lost: lost.length, had: had.length, replaced: collapsed.length > 0 || undefined }
    : undefined;
}

function hasCollapsed({ outcome, copy, replaced }: Address): boolean {
  if (outcome !== 'changed' || !copy || !replaced) return false;
  return replaced.size > Math.max(COLLAPSE.times * copy.size, copy.size + COLLAPSE.bytes);
}

function wasPage({ copy, replaced = copy }: Address): boolean {
  return kindOfType(replaced?.type) === 'html';
}

function earlierBytes(addresses: Address[]): number {
  return addresses.reduce((sum, { copy, replaced = copy }) => sum + (replaced?.size ?? 0), 0);
}
