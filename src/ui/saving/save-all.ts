import { MiB } from '../../lib/bytes';
import { isFreed, isWhole, storedBytes } from '../../model/download';
import { batchesOf } from '../../lib/batches';
import type { RowFile } from '../../jobs/entries/entry';
import { folderDestination } from '../../save/folder/destination';
import { pickFolder } from './destinations';
import { ownFiles } from '../../jobs/entries/row-files';
import { entryOf } from '../../jobs/entries/stored-file';
import { storage } from '../state/storage-reader';
import { notices } from '../state/notices.svelte';
import type { Row } from '../state/row';
import { counted, formatCount } from '../../text/units';
import { folders } from './folders.svelte';
import { filesOfRows, groupsOf, isList } from './many-rows';
import { saveRow } from './save-row';
import { SAVE_ALL } from './saves.svelte';
import type { Folder } from '../../storage/folder';
import { disk } from './destinations';

/** Storage is freed after each batch. */
const BATCH = { files: 256, bytes: 64 * MiB };
const ZIP_NAME = 'keepbytes-files.zip';

const sizeOf = (files: readonly RowFile[]): number =>
  files.reduce((sum, { download }) => sum + storedBytes(download), 0);

/** The finished files that are not saved yet, or where there are none, those that are still stored. */
function toSave(files: readonly RowFile[]): RowFile[] {
  const complete = files.filter(({ download }) => download.status.state === 'complete');
  return complete.length > 0 ? complete : files.filter(({ download }) => isWhole(download));
}

export async function saveAllAsZip(rows: readonly Row[]): Promise<void> {
  const [all, { zipEntry }] = await Promise.all([filesOfRows(rows), import('../../save/zip')]);
  const files = toSave(all);
  if (files.length === 0) return report(undefined, all, rows);
  const taken = new Set(files);
  const earlier = all.filter((file) => !taken.has(file) && file.download.status.state === 'saved').length;
  await saveRow({
    key: SAVE_ALL,
    name: ZIP_NAME,
    size: sizeOf(files),
    again: () => saveAllAsZip(rows),
    cancelled: () => notices.show({ text: 'Save all was cancelled. No ZIP was made, and nothing is lost.' }),
    async run(write, { file = ZIP_NAME }) {
      await write([
        zipEntry(
          ZIP_NAME,
          files.map((each) => entryOf(storage, each)),
        ),
      ]);
      const lacks =
        earlier > 0 ? ` This ZIP does not hold the ${counted(earlier, 'file')} saved before.` : '';
      report(`Saved ${counted(files.length, 'file')} in “${file}”.${lacks}`, all, rows);
    },
  });
}

/** Each group gets a subfolder there, which its unfinished files go on to as they finish. */
export async function saveAllToFolder(rows: readonly Row[]): Promise<void> {
  const all = await filesOfRows(rows.filter(({ kind }) => kind === 'download'));
  const files = toSave(all);
  const downloads = [...new Set(files.map(({ download }) => download))];
  let root: Folder | undefined;
  await saveRow({
    key: SAVE_ALL,
    name: 'Some of the list',
    size: sizeOf(files),
    again: () => saveAllToFolder(rows),
    pick: async () => (root = await pickFolder()) && folderDestination(disk, root),
    async cancelled() {
      const now = await storage.downloads(downloads.map(({ key }) => key));
      const saved = now.filter((download) => download && isFreed(download)).length;
      notices.show({
        text: `Save all was cancelled. Saved in “${root?.name}”: ${formatCount(saved)} of ${counted(downloads.length, 'file')}. The others are still here.`,
      });
    },
    async run(write) {
      for (const batch of batchesOf(downloads, storedBytes, BATCH))
        await write(batch.flatMap(ownFiles).map((file) => entryOf(storage, file)));
      // Last, since groups then save themselves, and a cancel would not stop them.
      const groups = groupsOf(rows).filter((group) => group.kind !== 'site' && !folders.of(group.id));
      await folders.share(
        root!,
        groups.map(({ id }) => id),
      );
      if (all.length > 0 || groups.length === 0)
        report(
          files.length > 0 ? `Saved ${counted(files.length, 'file')}.` : undefined,
          all,
          rows.filter(({ id }) => !folders.of(id)),
        );
    },
  });
}

function report(saved: string | undefined, all: readonly RowFile[], rows: readonly Row[]): void {
  const unfinished = all.filter(
    ({ download }) => !['complete', 'saved'].includes(download.status.state),
  ).length;
  const sentences = [
    saved ?? 'No finished file is waiting to be saved.',
    unfinished > 0 && `Left out: ${counted(unfinished, 'failed or unfinished file')}.`,
    !groupsOf(rows).every(isList) && 'Save sites and videos from their own rows.',
  ];
  notices.show({ text: sentences.filter(Boolean).join(' ') });
}
