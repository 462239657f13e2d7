import type { Download, Source } from './download';
import { isSigned } from './link';
import { ruleFor, type Settings } from './settings';

// Chromium's Background Fetch goes on with every tab closed. Only a page may start one, and only one for each
// click, so a single fetch holds the ranges of every download that is handed to the browser.

/** Held from planning until the fetch exists, and while a fetch's replies are taken in. */
export const BACKGROUND_FETCH_LOCK = 'keepbytes-background-fetch';

/** A `Request` as plain data. */
export interface PlannedRequest {
  url: string;
  init: { method?: string; headers?: Record<string, string>; body?: string };
}

export interface BackgroundFetchProgress {
  downloaded: number;
  total: number;
}

export interface BackgroundFetchCommands {
  /** Ends the fetch, if there is one, and plans another for its downloads and this one. */
  planBackgroundFetch(input: { key: string }): { title: string; total: number; requests: PlannedRequest[] };
  /**
   * Stores what the fetch has finished. Gives its downloads back to the engine if the fetch is gone, if one of them
   * was paused or removed, or with `takeBack`; there is then no progress to return.
   */
  reviewBackgroundFetch(input: { takeBack?: boolean }): BackgroundFetchProgress | undefined;
}

/** The source whose ranges can be fetched in any order, or -1. */
export function parallelSource({ sources }: Download): number {
  return sources.findIndex(({ dropped, replaced, ranges }) => !dropped && !replaced && ranges === 'parallel');
}

/** What the browser can ask for by itself: a plain link, with no header that needs a preflight or holds a secret. */
export function backgroundLinkOf(download: Download, settings: Settings): string | undefined {
  // The browser would go on over mobile data.
  if (settings.onlyOnWifi) return undefined;
  const source = download.sources[parallelSource(download)];
  const link = source && download.total !== undefined && lastingLink(source);
  if (!link || !/^https?:/.test(link) || Object.keys(source.headers ?? {}).length > 0) return undefined;
  const rules = [ruleFor(settings, source.url), ruleFor(settings, link)];
  return rules.some((rule) => rule?.login || rule?.service || Object.keys(rule?.headers ?? {}).length)
    ? undefined
    : link;
}

/** The resolved URL stays on one mirror, and so one date, but a signed one expires. The relay follows no redirect. */
function lastingLink({ url, resolvedUrl, resolvesAnew, route }: Source): string | undefined {
  if (resolvedUrl && !isSigned(resolvedUrl)) return resolvedUrl;
  return route === 'relay' && (resolvedUrl || resolvesAnew) ? undefined : url;
}
