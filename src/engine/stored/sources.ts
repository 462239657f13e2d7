import { isGzipName, isPageName } from '../../formats/files/body-kind';
import { parseUrl } from '../../formats/links/url';
import type { Download, Source } from '../../model/download';
import { sameOrigin } from '../../model/link';
import type { Problem } from '../../model/problem';
import { addRange, type Range, type RangeSet } from '../../lib/range';
import type { ChunkInfo } from '../../storage/bytes';
import type { FileRequest } from '../ports';
import { withSource, type StoredDownload } from './stored-download';

export function isUsable({ dropped, replaced }: Source): boolean {
  return !dropped && !replaced;
}

export function usableSources({ sources }: Download): number[] {
  return sources.flatMap((source, index) => (isUsable(source) ? [index] : []));
}

/** Why nothing is left to fetch from. A mirror with another version offers a way on, so it comes first. */
export function lastResortOf({ sources }: Download): Problem {
  const problems = sources.flatMap(({ dropped, replaced }) => (dropped && !replaced ? [dropped] : []));
  return (
    problems.find(({ kind }) => kind === 'changed') ??
    problems[0] ?? { kind: 'internal', detail: 'no source' }
  );
}

/** Stops using a source. One that `lied` has what it gave fetched again from the others. */
export function distrustSource(
  stored: StoredDownload,
  index: number,
  dropped: Problem,
  lied: boolean,
): Promise<void> {
  return stored.exclusive(async ({ commit }) => {
    const given = lied ? (await stored.chunks()).filter(({ source }) => source === index) : [];
    await commit({
      ...withSource(stored.download, index, { dropped }),
      ...(lied && suspecting(stored.download, given)),
    });
  });
}

export function suspecting(
  { suspect }: Download,
  ranges: readonly Omit<ChunkInfo, 'source'>[],
): Pick<Download, 'suspect' | 'verifiedUpTo'> {
  return { suspect: ranges.reduce<RangeSet>(addRange, suspect), verifiedUpTo: 0 };
}

/** Gives every source a fresh start, as after the user has dealt with whatever stopped them. */
export function reinstated({ sources }: Download): Source[] {
  return sources.map((source) => ({ ...source, dropped: undefined }));
}

export function requestFor(
  download: Download,
  source: Source,
  url: string,
  range: Range | undefined,
  signal: AbortSignal,
): FileRequest {
  return {
    url,
    range,
    signal,
    headers: url === source.url || sameOrigin(url, source.url) ? source.headers : undefined,
    // Where the link has led to another origin, as much of the referrer goes along as a browser would send.
    referrer: parseUrl(source.headers?.referer ?? '')?.origin.concat('/'),
    suppliedBy: source.suppliedBy,
    clickedOn: source.clickedOn,
    anonymous: download.given.anonymous && !download.listed,
    keepEncoding: isGzipName(download.name),
    // What a first reply hides, such as its name or tag, cannot be learned later.
    wantsAllHeaders: source.needsHeaders || !download.version,
    followsPages: followsPages(download),
  };
}

function followsPages({ name, given, groups, version }: Download): FileRequest['followsPages'] {
  if (given.lenient) return false;
  if (!isPageName(name)) return true;
  // A pasted `thanks.html` may only forward to the file. A page that a list or the user has named is wanted as it is.
  return given.name || groups.length || version?.type === 'text/html' ? false : 'only-to-a-file';
}
