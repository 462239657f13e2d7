import { fileNameOf } from '../formats/file-name';
import { kindOfType } from '../formats/page-links';
import { lastWholeOf, type Download } from '../model/download';
import { ProblemError } from '../model/problem';
import type { Address, Reap } from '../model/reap';
import type { SiteFile } from '../reap/local-paths';
import { readDownloads, type Reader } from '../store/reads';
import { readAddresses, readReap } from '../store/reap-reads';
import { sitePaths } from './site-paths';

const MAX_HOPS = 10;

export interface StoredSiteFile extends SiteFile {
  address: Address;
  download: Download;
  path: string;
}

/** A reap's finished files, each with its place in an export. */
export interface Site {
  reap: Reap;
  files: StoredSiteFile[];
  /** Files that it has taken and that are not yet, or no longer, whole. */
  unfinished: number;
  /** Where a link to this URL leads in the export, through any redirects. */
  pathOf(url: string): string | undefined;
}

export async function readSite(database: Reader, id: string): Promise<Site> {
  const [reap, addresses] = await Promise.all([readReap(database, id), readAddresses(database, id)]);
  if (!reap) throw new ProblemError({ kind: 'unusable-entry', detail: 'This reap has been removed.' });
  const kept = addresses.filter((address) => address.kept);
  const downloads = await readDownloads(
    database,
    kept.map(({ url }) => url),
  );
  const whole = kept.flatMap((address, index) => {
    const download = downloads[index] && lastWholeOf(downloads[index]);
    if (!download) return [];
    const { url, name, version, sha256 } = download;
    const isRenamed = name !== fileNameOf(url) && !kindOfType(version?.type);
    return { address, download, url, sha256, type: version?.type, name: isRenamed ? name : undefined };
  });
  const paths = sitePaths(whole);
  const moves = new Map(addresses.flatMap(({ url, movedTo }) => (movedTo ? [[url, movedTo]] : [])));
  const pathOf = (url: string, hops = 0): string | undefined => {
    const next = hops < MAX_HOPS ? moves.get(url) : undefined;
    return paths.get(url) ?? (next && pathOf(next, hops + 1));
  };
  return {
    reap,
    files: whole.map((file) => ({ ...file, path: paths.get(file.url) ?? '' })),
    unfinished: kept.length - whole.length,
    pathOf: (url) => pathOf(url),
  };
}
