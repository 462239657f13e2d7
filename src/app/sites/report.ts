import { countedAs, isExported, type Address, type ReapCounts } from '../../model/jobs/reap-address';
import type { StorageReader } from '../../storage/storage';
import type { Fate, SiteReport } from '../interface/sites';
import { brokenLinks, uncheckedAmong, withPages } from './broken-links';

const AFTER_A_REFRESH = ['new', 'changed', 'gone', 'redirected', 'unlinked'] as const;

export async function readReport(storage: StorageReader, id: string): Promise<SiteReport> {
  const [reap, addresses] = await Promise.all([storage.sites.reap(id), storage.sites.addresses(id)]);
  const keys = addresses.flatMap(({ outcome, fetching }) => (!outcome && fetching ? fetching.download : []));
  const downloads = await storage.downloads(keys);
  const having = (key: keyof ReapCounts): Address[] =>
    addresses.filter((address) => countedAs(address) === key);
  const skipped = having('skipped');
  const ruledOut = [...skipped, ...having('followed'), ...having('listed')].filter(
    (address) => address.before && !isExported(address),
  );
  const fates: [Fate, Address[]][] = [
    ...(reap && reap.run > 1 ? AFTER_A_REFRESH : []).map((fate): [Fate, Address[]] => [fate, having(fate)]),
    ['kept-failing', having('failed').filter(isExported)],
    ['ruled-out', ruledOut],
  ];
  const files = addresses.filter(isExported).filter(({ uncounted }) => !uncounted);
  return {
    files: files.map(({ url, copy }) => ({ url, size: copy.size })),
    troubled: downloads.flatMap((download) => (download?.status.problem ? download : [])),
    broken: brokenLinks(addresses),
    unchecked: uncheckedAmong(addresses),
    fates: fates.map(([fate, listed]) => [fate, listed.map((address) => withPages(address))]),
    skipped: skipped.map((address) => withPages(address)),
  };
}
