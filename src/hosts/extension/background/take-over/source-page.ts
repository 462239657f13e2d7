import type { SourcePage } from '../../../../model/download';
import { keyOf } from '../../../../model/link';
import { isWebLink } from '../../sites';

/** The tab last used of those at this address. A referrer from another site is only an origin, which any page there fits. */
export async function tabShowing(page: string | undefined): Promise<chrome.tabs.Tab | undefined> {
  if (!isWebLink(page)) return undefined;
  const isOrigin = keyOf(page) === `${new URL(page).origin}/`;
  const fits = (url: string): boolean =>
    isOrigin ? keyOf(url).startsWith(keyOf(page)) : keyOf(url) === keyOf(page);
  return (await chrome.tabs.query({}))
    .filter(({ url, incognito }) => !incognito && isWebLink(url) && fits(url))
    .sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))[0];
}

/** The page that a download began on, with its title while a tab still shows it. */
export async function sourcePageOf(referrer: string | undefined): Promise<SourcePage | undefined> {
  if (!isWebLink(referrer)) return undefined;
  const { url = referrer, title } = (await tabShowing(referrer)) ?? {};
  return { url: keyOf(url), title };
}
