import { leadsToSignIn } from '../../formats/web/sign-in';
import { kindOfType } from '../../formats/web/page-links';
import { hostOf } from '../../model/link';
import { finalUrlOf, isExported, outcomeOfFailure, type Address } from '../../model/jobs/reap-address';
import type { Frontier } from './frontier';
import { signInProblem } from './links/sign-in';

/**
 * Once every link has been followed, the last run's other files are asked for, to tell those that are gone or failing
 * from those that nothing links to any more. Returns whether there are any.
 */
export function probeUnreached(frontier: Frontier): boolean {
  // What lies past the limit may still link to them.
  if (frontier.reap.isOverLimit) return false;
  const unreached = frontier.all().filter(({ outcome, before }) => outcome === 'unreached' && before);
  for (const address of unreached) frontier.put({ ...address, outcome: undefined, orphan: true });
  return unreached.length > 0;
}

/** Settles what can only be told from a whole run. */
export function finalize(frontier: Frontier): void {
  markBrokenRedirects(frontier);
  markPagesInPlaceOfFiles(frontier);
  for (const address of frontier.all()) {
    const { url, outcome, fetching } = address;
    if (fetching && outcome && !address.problem) frontier.put({ ...address, fetching: undefined });
    if (/\/index\.x?html?$/.test(url)) countOnce(frontier, url, url.replace(/[^/]*$/, ''));
  }
}

/** A link whose redirects end in a failure or at a login is broken, under the address that the page holds. */
function markBrokenRedirects(frontier: Frontier): void {
  const addresses = frontier.all();
  const linked = new Set<number>();
  for (const { links = [] } of addresses) for (const id of links) linked.add(id);
  const isNamed = ({ id, before, hops }: Address): boolean => !hops || linked.has(id) || before !== undefined;
  const endOf = ({ url }: Address): string => finalUrlOf(url, frontier.get);

  // Whatever a login page is called, it gives itself away by standing in for all the others, the start among them.
  const pages = addresses.filter(
    ({ before, copy, problem }) => before && !problem && kindOfType(copy?.type) === 'html',
  );
  const moved = pages.filter(({ movedTo }) => movedTo);
  const stayed = pages.filter(({ movedTo }) => !movedTo);
  const ends = new Set(pages.map((page) => endOf(page).replace(/\?.*/, '')));
  const isWalled =
    ends.size === 1 && moved.length > 1 && stayed.length <= 1 && stayed[0]?.url !== frontier.reap.start;
  const walledOff = new Set(isWalled ? moved : []);

  for (const address of addresses.filter((other) => other.outcome === 'moved' && isNamed(other))) {
    const url = endOf(address);
    const end = frontier.get(url);
    const isWall = walledOff.has(address) || leadsToSignIn(address.url, url, end?.isLogin);
    const problem = isWall ? signInProblem(address.url) : end?.problem;
    if (!problem) continue;
    frontier.put({ ...address, outcome: outcomeOfFailure(address, problem), problem });
    if (end?.problem && !isNamed(end)) frontier.put({ ...end, uncounted: true });
  }
}

/** Until the run ends, a link or a frame may yet show that the address is meant to be a page. */
function markPagesInPlaceOfFiles(frontier: Frontier): void {
  for (const address of frontier.all()) {
    const { url, needsFile, movedTo, problem } = address;
    if (problem || !needsFile || !frontier.get(finalUrlOf(url, frontier.get))?.isPage) continue;
    frontier.put({
      ...address,
      // Behind a redirect the last good copy is still there. Otherwise the copy is that page.
      ...(!movedTo && { copy: undefined, before: undefined }),
      outcome: 'failed',
      problem: { kind: 'page-instead', host: hostOf(url) },
    });
  }
}

/** A folder and its index page are one file where their bytes are the same. */
function countOnce(frontier: Frontier, ...urls: [string, string]): void {
  const [index, folder] = urls.map(frontier.get);
  if (!index || !folder || !isExported(index) || !isExported(folder)) return;
  if (index.copy.sha256 !== folder.copy.sha256 || Boolean(index.problem) !== Boolean(folder.problem)) return;
  frontier.put({ ...(index.before && !folder.before ? folder : index), uncounted: true });
}
