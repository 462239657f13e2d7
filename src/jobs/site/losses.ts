import { groupBy } from '../../lib/group-by';
import type { Problem } from '../../model/problem';
import { finalUrlOf, isCurrent, isExported, type Address } from '../../model/jobs/reap-address';
import type { Frontier } from './frontier';

/** So few pages that now redirect to one which the site already had have been merged into it. */
const MOST_MERGED = 2;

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
    return successor ? standIns.has(successor) : Boolean(orphan) || !isExported(address);
  };
  const lost = had.filter(isLost).length;
  return lost > 1 && lost > had.length / 2 ? { kind: 'site-shrunk', lost, had: had.length } : undefined;
}
