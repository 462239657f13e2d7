import type { Download } from '../../model/download';
import type { ListedFile } from '../../model/listing';
import type { Address, Outcome } from '../../model/reap';
import { readDownloads, readInStates } from '../../store/reads';
import { readAddresses } from '../../store/reap-reads';
import { byPath } from '../collections/file-tree';
import { database } from '../state/database';
import { treePath } from './tree-path';
import { SKIP_REASONS } from './words';

export interface Section {
  title: string;
  addresses: Address[];
}

export interface Report {
  files: ListedFile[];
  /** Large files that the queue cannot get on with. */
  troubled: Download[];
  sections: Section[];
}

const AFTER_A_REFRESH: [Outcome, string][] = [
  ['new', 'New'],
  ['changed', 'Changed'],
  ['gone', 'Gone from the site, and kept here'],
];

export async function readReport(id: string, isRefresh: boolean): Promise<Report> {
  const [addresses, stuck] = await Promise.all([
    readAddresses(database, id),
    readInStates(database, ['blocked', 'waiting']),
  ]);
  const kept = await readDownloads(
    database,
    addresses.flatMap(({ kept, url }) => (kept ? url : [])),
  );
  const having = (outcome: Outcome): Address[] => addresses.filter((address) => address.outcome === outcome);
  const skipped = having('skipped');
  const sections = [
    { title: 'Broken links', addresses: having('failed') },
    ...(isRefresh ? AFTER_A_REFRESH : []).map(([outcome, title]) => ({ title, addresses: having(outcome) })),
    ...Object.entries(SKIP_REASONS).map(([reason, words]) => ({
      title: `Skipped: ${words}`,
      addresses: skipped.filter((address) => address.reason === reason),
    })),
  ];
  return {
    files: byPath(
      kept.flatMap((file) => (file ? { url: file.url, path: treePath(file.url), size: file.total } : [])),
    ),
    troubled: stuck.filter(({ groups }) => groups.includes(id)),
    sections: sections.filter((section) => section.addresses.length > 0),
  };
}
