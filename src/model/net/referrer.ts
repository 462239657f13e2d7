import { sameOrigin } from '../link';

/** What a browser tells `url` of the page that led there: another origin learns only the origin. */
export function referrerFor(url: string, page: string | undefined): string | undefined {
  if (!page?.startsWith('http') || (page.startsWith('https:') && !url.startsWith('https:'))) return undefined;
  return sameOrigin(page, url) ? page : new URL('/', page).href;
}
