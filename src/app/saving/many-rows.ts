import type { RowFile } from '../../jobs/entries/entry';
import { filesIn, ownFiles } from '../../jobs/entries/row-files';
import type { Download } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import type { RowId } from '../../model/row';
import { subfolderOf } from '../../save/folder/subfolder';
import type { Context } from '../family';

type RowRecord = Download | Group;

export async function recordsOf({ list }: Context, rows: readonly RowId[]): Promise<RowRecord[]> {
  await list.open();
  return rows.flatMap(({ kind, id }) => (kind === 'group' ? list.groups : list.downloads).get(id) ?? []);
}

export const isJob = (record: RowRecord): record is Group => 'tally' in record;

/** A site or a video is made from its downloads, and is not a list of them. */
export const madeJobsAmong = (records: readonly RowRecord[]): Group[] =>
  records.filter(isJob).filter(({ kind }) => kind !== 'collection');

/** In the order given, with each collection's files in its subfolder. */
export async function filesOf(
  { storage, destinations }: Context,
  records: readonly RowRecord[],
): Promise<RowFile[]> {
  const lists = records.map(async (record) => {
    if (!isJob(record)) return ownFiles(record);
    if (record.kind !== 'collection') return [];
    const [files, subfolder] = await Promise.all([
      filesIn(storage, record.id),
      subfolderOf(destinations.written, record),
    ]);
    return files.map((file) => ({ ...file, path: `${subfolder}/${file.path}` }));
  });
  return (await Promise.all(lists)).flat();
}
