import type { IDBPTransaction } from 'idb';
import type { Download } from '../../../model/download';
import { isCurrent, type Address, type Copy } from '../../../model/jobs/reap-address';
import type { DownloadState } from '../../../model/status';
import { countedFile } from '../../tally';

/** The records are between two shapes, so the stores have no types here. */
export type Upgrade = IDBPTransaction<unknown, string[], 'versionchange'>;
type DownloadV1 = Download & { url: string; state: DownloadState; freed?: boolean; previous?: DownloadV1 };
type AddressV1 = Address & { kept?: boolean };

/** Version 1 did not record what a changed file had been. No file has this hash. */
const UNKNOWN_HASH = '0';

/**
 * In version 1 every reaped file was the download of its URL. Those downloads stay, as the homes of their copies.
 * This runs while they still have their old shape.
 */
export async function upgradeReaps(transaction: Upgrade): Promise<void> {
  transaction.db.createObjectStore('bodies');
  const addresses = transaction.objectStore('addresses');
  for (const index of [...addresses.indexNames]) addresses.deleteIndex(index);
  const downloads = transaction.objectStore('downloads');
  const movedOut = new Map<string, DownloadV1>();

  for (const reap of await transaction.objectStore('reaps').getAll()) {
    const records: AddressV1[] = await addresses.getAll(IDBKeyRange.bound([reap.id], [reap.id, []]));
    const files = await Promise.all(records.map(({ url }) => downloads.get(url)));
    const unfinished = new Set<DownloadState>();
    for (const [index, { kept, ...address }] of records.entries()) {
      const file = (kept ? files[index] : undefined) as DownloadV1 | undefined;
      const isWhole = file && ['complete', 'saved'].includes(file.state) && !file.freed && file.sha256;
      const earlier =
        file?.previous && !isWhole
          ? { ...file.previous, url: `${file.url}#2`, groups: file.groups }
          : undefined;
      if (earlier && !movedOut.has(earlier.url)) await moveOut(transaction, address.url, earlier);
      if (earlier) movedOut.set(earlier.url, { ...file!, previous: undefined });
      const copy = copyOf(isWhole ? file : earlier, Boolean(isWhole) && isCurrent(address));
      const isChanged = address.outcome === 'changed' && isWhole;
      const before = isChanged ? UNKNOWN_HASH : address.outcome === 'new' ? undefined : copy?.sha256;
      const fetching =
        file && !isWhole && !file.freed ? { download: file.url, checked: isCurrent(address) } : undefined;
      if (file && fetching?.checked) unfinished.add(file.state);
      const outcome = fetching?.checked ? undefined : address.outcome;
      void addresses.put({ ...address, id: index + 1, outcome, copy, before, fetching });
    }
    if (unfinished.size > 0 && ['done', 'saved'].includes(reap.state))
      await reopen(transaction, reap, unfinished);
  }
  for (const successor of movedOut.values()) await downloads.put(successor);
}

function copyOf(download: DownloadV1 | undefined, checked: boolean): Copy | undefined {
  if (!download?.sha256) return undefined;
  const { url, name, total: size = 0, sha256, proof, version, sources } = download;
  const { type, charset, etag, lastModified } = version ?? {};
  const direct = sources[0]?.route === 'direct';
  return { download: url, name, size, sha256, proof, type, charset, etag, lastModified, direct, checked };
}

/** A version that was kept inside its successor becomes a download of its own. */
async function moveOut(transaction: Upgrade, from: string, earlier: DownloadV1): Promise<void> {
  const { url, generation, state, proof, total = 0 } = earlier;
  const chunks = transaction.objectStore('chunks');
  const range = IDBKeyRange.bound([from, generation], [from, generation, []]);
  for (const chunk of await chunks.getAll(range)) void chunks.put(chunk, [url, generation, chunk.start]);
  await chunks.delete(range);
  await transaction.objectStore('downloads').put({ ...earlier, listed: false, row: undefined });
  for (const id of earlier.groups) {
    const group = await transaction.objectStore('groups').get(id);
    if (!group) continue;
    const tally = countedFile(group.tally, { state, proof, stored: total, total }, 1);
    void transaction.objectStore('groups').put({ ...group, tally });
    void transaction.objectStore('members').put({ group: id, url, path: url });
  }
}

/** A run now lasts until its large files are whole. */
async function reopen(transaction: Upgrade, reap: { id: string }, states: Set<DownloadState>): Promise<void> {
  const state = states.has('paused')
    ? 'paused'
    : states.size === 1 && states.has('blocked')
      ? 'blocked'
      : 'running';
  void transaction.objectStore('reaps').put({ ...reap, state });
  const group = await transaction.objectStore('groups').get(reap.id);
  if (group?.crawl)
    void transaction.objectStore('groups').put({ ...group, crawl: { ...group.crawl, state } });
}
