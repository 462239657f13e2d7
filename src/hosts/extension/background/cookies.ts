import { isWebLink, siteOf } from '../sites';
import type { Hop } from './trust';

/**
 * The Cookie header of a click, where `fetch` would send another: it includes the SameSite=Strict cookies, and leaves
 * out the partitioned ones, which belong to the site in the tab.
 */
export async function cookieHeaderFor({ url, clickedOn }: Hop, isLax: boolean): Promise<string | undefined> {
  const sites = [url, clickedOn]
    .filter(isWebLink)
    .map((link) => `${new URL(link).protocol}//${siteOf(link)}`);
  const partitions = await Promise.all(
    [...new Set(sites)].map((topLevelSite) => chrome.cookies.getAll({ url, partitionKey: { topLevelSite } })),
  );
  const partitioned = partitions.find((cookies) => cookies.length > 0) ?? [];
  if (!isLax && partitioned.length === 0) return undefined;
  return [...(await chrome.cookies.getAll({ url })), ...partitioned]
    .filter(({ sameSite }) => !isLax || sameSite !== 'strict')
    .map(({ name, value }) => (name ? `${name}=${value}` : value))
    .join('; ');
}
