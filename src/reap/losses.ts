import { groupBy } from '../model/group-by';
import type { Problem } from '../model/problem';
import { finalUrlOf, isCurrent, isExported, type Address } from '../model/reap-address';
import type { Frontier } from './frontier';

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
  const bySuccessor = groupBy(had, successorOf);
  const isRuledOut = JSON.stringify(options) !== JSON.stringify(earlierOptions);
  const isLost = (address: Address): boolean => {
    const { before, outcome, orphan } = address;
    if (present.has(before) || (isRuledOut && (outcome === 'skipped' || outcome === 'followed')))
      return false;
    const successor = successorOf(address);
    // One page that stands in for several different ones is a new version of none.
    if (successor) return bySuccessor.get(successor)!.some((other) => other.before !== before);
    return Boolean(orphan) || !isExported(address);
  };
  const lost = had.filter(isLost).length;
  return lost > 1 && lost > had.length / 2 ? { kind: 'site-shrunk', lost, had: had.length } : undefined;
}
