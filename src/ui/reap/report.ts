import type { Download } from '../../model/download';
import type { ListedFile } from '../../model/jobs/listing';
import { countedAs, isExported, type Address, type ReapCounts } from '../../model/jobs/reap-address';
import { byPath } from '../collections/file-tree';
import { storage } from '../state/storage-reader';
import { brokenLinks, uncheckedNote, withPages, type ListedAddress } from './broken-links';
import { treePath } from './tree-path';
import { SKIP_REASONS } from './words';

export interface Section {
  title: string;
  addresses: ListedAddress[];
}

export interface Report {
  files: ListedFile[];
  /** Large files that the queue cannot get on with. */
  troubled: Download[];
  broken: ListedAddress[];
  unchecked?: string;
  sections: Section[];
}

const AFTER_A_REFRESH: [keyof ReapCounts, string][] = [
  ['new', 'New'],
  ['changed', 'Changed'],
  ['gone', 'Gone from the site, and kept here'],
  ['redirected', 'Now a redirect'],
  ['unlinked', 'No longer linked, and left out'],
];

export async function readReport(id: string, isRefresh: boolean): Promise<Report> {
  const addresses = await storage.sites.addresses(id);
  const keys = addresses.flatMap(({ outcome, fetching }) => (!outcome && fetching ? fetching.download : []));
  const downloads = await storage.downloads(keys);
  const having = (key: keyof ReapCounts): Address[] =>
    addresses.filter((address) => countedAs(address) === key);
  const skipped = having('skipped');
  const unwanted = [...skipped, ...having('followed'), ...having('listed')].filter(
    (address) => address.before && !isExported(address),
  );
  const sections: [string, Address[]][] = [
    ...(isRefresh ? AFTER_A_REFRESH : []).map(([key, title]): [string, Address[]] => [title, having(key)]),
    ['Failing, and kept as it was', having('failed').filter(isExported)],
    ['Taken before, and now ruled out', unwanted],
    ...Object.entries(SKIP_REASONS).map(([reason, words]): [string, Address[]] => [
      `Skipped: ${words}`,
      skipped.filter((address) => address.reason === reason),
    ]),
  ];
  const files = addresses.filter(isExported).filter(({ uncounted }) => !uncounted);
  return {
    files: byPath(files.map(({ url, copy }) => ({ url, path: treePath(url), size: copy.size }))),
    troubled: downloads.flatMap((download) => (download?.status.problem ? download : [])),
    broken: brokenLinks(addresses),
    unchecked: uncheckedNote(addresses),
    sections: sections
      .filter(([, listed]) => listed.length > 0)
      .map(([title, listed]) => ({ title, addresses: listed.map((address) => withPages(address)) })),
  };
}
