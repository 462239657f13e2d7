import { fileNameOf } from '../../../formats/files/file-name';
import { kindOfType } from '../../../formats/web/page-links';
import { unusable } from '../../../formats/unusable';
import type { Download } from '../../../model/download';
import { holdsCopy, type Reap } from '../../../model/jobs/reap';
import { finalUrlOf, isExported, type Address, type Copy } from '../../../model/jobs/reap-address';
import type { LocalSite } from './adjust-links';
import type { SiteFile } from './local-paths';
import type { StorageReader } from '../../../storage/storage';
import { folderOf, sitePaths } from './site-paths';

export interface StoredSiteFile extends SiteFile {
  address: Address;
  copy: Copy;
  /** Where its bytes are, if it is a large file. */
  download?: Download;
  path: string;
}

/** A reap's files, each with its place in an export. */
export interface Site extends LocalSite {
  reap: Reap;
  files: StoredSiteFile[];
  /** Files whose bytes were dropped through another row that shared them. */
  lost: string[];
  /** Whether any run of the reap has met the address. */
  hasMet(url: string): boolean;
}

export async function readSite(storage: StorageReader, id: string): Promise<Site> {
  const [reap, addresses] = await Promise.all([storage.sites.reap(id), storage.sites.addresses(id)]);
  if (!reap) throw unusable('This reap has been removed.');
  const exported = addresses.filter(isExported);
  const keys = exported.flatMap(({ copy }) => copy.download ?? []);
  const downloads = new Map((await storage.downloads(keys)).map((download) => [download?.key, download]));
  const all = exported.map((address) => {
    const { url, copy } = address;
    const { sha256, type, name, download: key } = copy;
    const isRenamed = name && name !== fileNameOf(url) && !kindOfType(type);
    const download = key ? downloads.get(key) : undefined;
    return { address, copy, download, url, sha256, type, name: isRenamed ? name : undefined };
  });
  const isHeld = ({ copy, download }: (typeof all)[number]): boolean =>
    !copy.download || holdsCopy(download, copy);
  const files = all.filter(isHeld);
  const paths = sitePaths(files);
  // A broken link keeps its own address, and does not lead to the error or login page behind it.
  const sound = addresses.filter(({ problem }) => !problem);
  // A redirect that this run has not come to still leads where it did.
  const byUrl = new Map(
    sound.map((one) => [
      one.url,
      (one.outcome ?? 'unreached') === 'unreached' ? { ...one, ...one.earlier } : one,
    ]),
  );
  const pathOf = (url: string | undefined): string | undefined =>
    url && paths.get(finalUrlOf(url, (hop) => (paths.has(hop) ? undefined : byUrl.get(hop))));
  const met = new Set(addresses.map(({ url }) => url));
  const folders = new Map<string, string | undefined>();
  return {
    reap,
    files: files.map((file) => ({ ...file, path: paths.get(file.url) ?? '' })),
    lost: all.flatMap((file) => (isHeld(file) ? [] : file.url)),
    hasMet: (url) => met.has(url),
    pathOf: (url) => pathOf(url) ?? pathOf(reap.importAliases?.[url]),
    folderOf(prefix) {
      if (!folders.has(prefix)) folders.set(prefix, folderOf(prefix, paths));
      return folders.get(prefix);
    },
  };
}
