import { MiB } from '../../model/bytes';
import { isWhole, storedBytes } from '../../model/download';
import type { Group } from '../../model/group';
import { currentLink } from '../../model/sources';
import { batchesOf } from '../../save/batches';
import { subfolderOf } from '../../save/collection-store';
import type { RowFile } from '../../save/entry';
import { folderDestination } from '../../save/folder';
import { readAdditions } from '../../save/given-store';
import { handToBrowser, pickFolder } from '../../save/pickers';
import { filesIn, ownFiles } from '../../save/places';
import { resultsCsv, sha256Sums } from '../../save/results';
import { entryOf } from '../../save/stored-file';
import { database } from '../state/database';
import { library } from '../state/library.svelte';
import { notices } from '../state/notices.svelte';
import type { Row } from '../state/row';
import { causeOf } from '../words/problems';
import { counted } from '../words/units';
import { folders } from './folders.svelte';
import { saveRow } from './save-row';
import { SAVE_ALL } from './saves.svelte';

/** Storage is freed after each batch. */
const BATCH = { files: 256, bytes: 64 * MiB };
const ZIP_NAME = 'keepbytes-files.zip';

/** A site or a video is made from its downloads, and is not a list of them. */
const isList = (group: Group): boolean => !group.crawl && !group.video;
const groupsOf = (rows: readonly Row[]): Group[] =>
  library.recordsOf(rows).filter((record) => 'tally' in record);
const sizeOf = (files: readonly RowFile[]): number =>
  files.reduce((sum, { download }) => sum + storedBytes(download), 0);

/** In the order of the list, with each group's files in its subfolder. */
async function filesOfRows(rows: readonly Row[]): Promise<RowFile[]> {
  const lists = library.recordsOf(rows).map(async (record) => {
    if (!('tally' in record)) return ownFiles(record);
    if (!isList(record)) return [];
    const [files, subfolder] = await Promise.all([filesIn(database, record.id), subfolderOf(record)]);
    return files.map((file) => ({ ...file, path: `${subfolder}/${file.path}` }));
  });
  return (await Promise.all(lists)).flat();
}

/** The finished files that are not saved yet, or where there are none, those that are still stored. */
function toSave(files: readonly RowFile[]): RowFile[] {
  const complete = files.filter(({ download }) => download.status.state === 'complete');
  return complete.length > 0 ? complete : files.filter(({ download }) => isWhole(download));
}

export async function saveAllAsZip(rows: readonly Row[]): Promise<void> {
  const [all, { zipEntry }] = await Promise.all([filesOfRows(rows), import('../../save/zip')]);
  const files = toSave(all);
  if (files.length === 0) return report(0, all, rows);
  await saveRow({
    key: SAVE_ALL,
    name: ZIP_NAME,
    size: sizeOf(files),
    async run(write) {
      await write([
        zipEntry(
          ZIP_NAME,
          files.map((file) => entryOf(database, file)),
        ),
      ]);
      report(files.length, all, rows);
    },
  });
}

/** Each group gets a subfolder there, which its unfinished files go on to as they finish. */
export async function saveAllToFolder(rows: readonly Row[]): Promise<void> {
  const all = await filesOfRows(rows.filter(({ kind }) => kind === 'download'));
  const files = toSave(all);
  const downloads = [...new Set(files.map(({ download }) => download))];
  let root: FileSystemDirectoryHandle | undefined;
  await saveRow({
    key: SAVE_ALL,
    name: 'The list',
    size: sizeOf(files),
    pick: async () => (root = await pickFolder()) && folderDestination(root),
    async run(write) {
      const groups = groupsOf(rows).filter((group) => !group.crawl && !folders.of(group.id));
      await folders.share(
        root!,
        groups.map(({ id }) => id),
      );
      for (const batch of batchesOf(downloads, storedBytes, BATCH))
        await write(batch.flatMap(ownFiles).map((file) => entryOf(database, file)));
      if (all.length > 0 || groups.length === 0)
        report(
          files.length,
          all,
          rows.filter(({ id }) => !folders.of(id)),
        );
    },
  });
}

function report(saved: number, all: readonly RowFile[], rows: readonly Row[]): void {
  const unfinished = all.filter(
    ({ download }) => !['complete', 'saved'].includes(download.status.state),
  ).length;
  const sentences = [
    saved > 0 ? `Saved ${counted(saved, 'file')}.` : 'No finished file is waiting to be saved.',
    unfinished > 0 && `Left out: ${counted(unfinished, 'failed or unfinished file')}.`,
    !groupsOf(rows).every(isList) && 'Save sites and videos from their own rows.',
  ];
  notices.show({ text: sentences.filter(Boolean).join(' ') });
}

export async function exportResults(rows: readonly Row[]): Promise<void> {
  const made = groupsOf(rows).filter((group) => !isList(group));
  const given = { additions: await readAdditions(), isWholeList: rows.length === library.rows.length };
  handToBrowser(resultsCsv(await filesOfRows(rows), made, causeOf, given), 'keepbytes-results.csv');
}

export async function exportSums(rows: readonly Row[]): Promise<void> {
  const files = (await filesOfRows(rows)).filter(({ download }) => download.status.state === 'saved');
  const lines = sha256Sums(files);
  if (lines.length > 0) handToBrowser(new Blob(lines), 'SHA256SUMS');
  if (lines.length < files.length || files.length === 0)
    notices.show({
      text: files.length
        ? `SHA256SUMS lacks ${counted(files.length - lines.length, 'file')} whose hash or place is not known, or that failed its checksum.`
        : 'SHA256SUMS lists saved files, and none of these is saved yet.',
    });
}

/** As they are, signatures included, since they are copied to be used. */
export async function copyLinks(rows: readonly Row[]): Promise<void> {
  const links = new Set((await filesOfRows(rows)).map(({ download }) => currentLink(download).url));
  for (const { video, crawl } of groupsOf(rows)) {
    const link = video?.link.url ?? crawl?.root;
    if (link) links.add(link);
  }
  const text = await navigator.clipboard.writeText([...links].join('\n')).then(
    () => `Copied ${counted(links.size, 'link')}.`,
    () => 'The browser refused to copy. Export results has the links too.',
  );
  notices.show({ text });
}
