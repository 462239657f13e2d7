import { isSavable, storedBytes, type Download } from '../../model/download';
import { prefixOf, subtractRanges } from '../../lib/range';
import { idOf } from '../../jobs/entries/entry';
import { ownFile } from '../../jobs/entries/row-files';
import type { Destination } from '../../save/save';
import { storage } from '../state/storage-reader';
import { library } from '../state/library.svelte';
import { notices } from '../state/notices.svelte';
import { rowKey } from '../state/row';
import { saveRow } from './save-row';

/** Without a destination, the user picks a file. */
export async function saveDownload(download: Download, to?: Destination): Promise<void> {
  if (isSavable(download)) await saveLeadingBytes(download, download.name, undefined, to);
}

/** How many leading bytes are proven to belong together, so that another program can go on from them. */
export function partialSizeOf({ stored, suspect, seams }: Download): number {
  return Math.min(prefixOf(subtractRanges(stored, suspect)), ...seams);
}

export function exportPartial(download: Download): Promise<void> {
  return saveLeadingBytes(download, `${download.name}.part`, partialSizeOf(download));
}

/** Without `size`, the whole file. */
function saveLeadingBytes(download: Download, name: string, size?: number, to?: Destination): Promise<void> {
  return saveRow({
    key: rowKey('download', download.key),
    name,
    size: size ?? storedBytes(download),
    reads: download,
    content: {
      id: download.sha256 ?? idOf(download),
      staysStored: size !== undefined || download.status.problem?.kind === 'checksum-mismatch',
    },
    pick: to && (async () => to),
    async run(write) {
      const { storedEntry } = await import('../../jobs/entries/stored-file');
      const holds = size === undefined ? [ownFile(download)] : [];
      await write([{ ...storedEntry(storage, download, name, size), holds }]);
      if (size === undefined && download.status.problem?.kind === 'checksum-mismatch')
        notices.show({
          text: `${name} was saved as it is. It does not match its checksum, so its stored copy stays for a repair.`,
          kind: 'saved anyway',
          failure: true,
          while: () => library.downloads.get(download.key)?.status.state === 'blocked' || !download.listed,
        });
    },
  });
}
