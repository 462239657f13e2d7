import { countedAs, type Address } from '../../model/reap-address';

export interface ListedAddress extends Address {
  linkedFrom: string[];
}

/** Each with every page that this run found to link to it. */
export function brokenLinks(addresses: Address[]): ListedAddress[] {
  const broken = addresses.filter(
    (address) => address.problem && !address.orphan && (countedAs(address) ?? address.before),
  );
  const pages = new Map(broken.map(({ id }) => [id, new Set<string>()]));
  for (const { url, links = [] } of addresses) for (const id of links) pages.get(id)?.add(url);
  return broken.map((address) => withPages(address, [...(pages.get(address.id) ?? [])]));
}

export function withPages(address: Address, pages: string[] = []): ListedAddress {
  return { ...address, linkedFrom: pages.length === 0 && address.from ? [address.from] : pages };
}
