import { textToShare, withoutKnownSecrets } from '../../formats/links/link-secrets';
import type { Problem } from '../../model/problem';
import { countedAs, type Address } from '../../model/jobs/reap-address';
import type { ListedAddress } from '../interface/sites';

/** Each with every page that this run found to link to it. */
export function brokenLinks(addresses: Address[]): ListedAddress[] {
  const broken = addresses.filter(
    (address) => address.problem && !address.orphan && (countedAs(address) ?? address.before),
  );
  const pages = new Map(broken.map(({ id }) => [id, new Set<string>()]));
  for (const { url, links = [] } of addresses) for (const id of links) pages.get(id)?.add(url);
  return broken.map((address) => withPages(address, [...(pages.get(address.id) ?? [])]));
}

/** A heading, then one line for each link and page. Whoever mends the site must be able to find both. */
export function brokenLinksTable(
  broken: ListedAddress[],
  failureOf: (problem: Problem) => string,
): string[][] {
  const rows = broken.flatMap(({ url, problem, linkedFrom }) => {
    const cause = problem ? textToShare(failureOf(problem)) : '';
    const pages = linkedFrom.length > 0 ? linkedFrom.map(withoutKnownSecrets) : [''];
    return pages.map((page) => [withoutKnownSecrets(url), cause, page]);
  });
  return [['link', 'cause', 'linked from'], ...rows];
}

/** How many links lie outside the scope, for which the list of broken links cannot speak. */
export function uncheckedAmong(addresses: Address[]): number {
  return addresses.filter((address) => countedAs(address) === 'skipped' && address.reason === 'scope').length;
}

export function withPages(address: Address, pages: string[] = []): ListedAddress {
  return { ...address, linkedFrom: pages.length === 0 && address.from ? [address.from] : pages };
}
