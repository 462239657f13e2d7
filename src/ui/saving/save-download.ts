import { isSavable, storedBytes, type Download } from '../../model/download';
import { prefixOf, subtractRanges } from '../../model/range';
import { handToBrowser, type Destination } from '../../save/destination';
import type { Watch } from '../../save/entry';
import { writeEntry } from '../../save/write-file';
import { database } from '../state/database';
import { rowKey } from '../state/row';
import { markSaved, saveAs } from './save-as';

export async function saveDownload(download: Download): Promise<void> {
  if (!isSavable(download)) return;
  const { url, generation, name, state, groups } = download;
  const size = download.total ?? storedBytes(download);
  await saveAs({
    key: rowKey('download', url),
    name,
    size,
    reads: download,
    async write(destination, watch) {
      await writeLeadingBytes(download, size, name, destination, watch);
      // A file that failed its checksum may yet be repaired, and a group has yet to save its own copy.
      const free = destination !== 'browser' && state !== 'blocked' && groups.length === 0;
      await markSaved([{ url, generation }], free);
    },
  });
}

/** How many leading bytes are proven to belong together, so that another program can go on from them. */
export function partialSizeOf({ stored, suspect, seams }: Download): number {
  return Math.min(prefixOf(subtractRanges(stored, suspect)), ...seams);
}

export function exportPartial(download: Download): Promise<void> {
  const name = `${download.name}.part`;
  const size = partialSizeOf(download);
  return saveAs({
    key: rowKey('download', download.url),
    name,
    size,
    reads: download,
    write: (destination, watch) => writeLeadingBytes(download, size, name, destination, watch),
  });
}

async function writeLeadingBytes(
  download: Download,
  size: number,
  name: string,
  destination: Destination,
  watch: Watch,
): Promise<void> {
  const { storedBlob, storedEntry } = await import('../../save/stored-file');
  if (destination === 'browser') handToBrowser(await storedBlob(database, download, watch, size), name);
  else await writeEntry(destination, storedEntry(database, download, name, size), watch);
}
