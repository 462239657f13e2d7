import { isFreed, isWhole, storedBytes } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import type { RowFile } from '../../jobs/entries/entry';
import { filesIn } from '../../jobs/entries/row-files';
import { storage } from '../state/storage-reader';
import { notices } from '../state/notices.svelte';
import { question } from '../state/question.svelte';
import { rowKey } from '../state/row';
import { counted, formatCount } from '../../text/units';
import { folders } from './folders.svelte';
import { saveRow } from './save-row';

export const filesOf = (group: string): Promise<RowFile[]> => filesIn(storage, group);

/** Finished files go there now, and the others as they finish. */
export async function saveGroupToFolder({ id }: Group): Promise<void> {
  if (!(await folders.choose(id))) return;
  const { autoSave } = await import('./auto-save');
  const files = await filesOf(id);
  void autoSave.enqueue(files.map(({ download }) => download).filter(isWhole));
  const freed = files.filter(({ download }) => isFreed(download)).length;
  if (freed > 0)
    notices.show({ text: `${counted(freed, 'file')} had been saved before, and stay where they are.` });
}

export async function saveGroupAsZip({ id, name }: Group): Promise<void> {
  const [all, { safeName }] = await Promise.all([filesOf(id), import('../../formats/files/file-name')]);
  const files = all.filter(({ download }) => isWhole(download));
  if (files.length === 0)
    return notices.show({ text: 'There is nothing to put in a ZIP: no finished file is in storage.' });
  const agreed =
    files.length === all.length ||
    (await question.ask({
      title: `Save ${formatCount(files.length)} of ${counted(all.length, 'file')}?`,
      text: 'The others are unfinished, or were already saved and freed. The ZIP will lack them.',
      yes: 'Save these',
    }));
  if (!agreed) return;
  const zipName = `${safeName(name)}.zip`;
  await saveRow({
    key: rowKey('group', id),
    name: zipName,
    reads: files[0]?.download,
    content: { staysStored: files.length < all.length },
    size: files.reduce((sum, { download }) => sum + storedBytes(download), 0),
    async run(write) {
      const [{ zipEntry }, { entryOf }] = await Promise.all([
        import('../../save/zip'),
        import('../../jobs/entries/stored-file'),
      ]);
      const zip = zipEntry(
        zipName,
        files.map((file) => entryOf(storage, file)),
      );
      // A partial ZIP does not count as the group's copy, so that a whole one can follow.
      await write([files.length < all.length ? { ...zip, holds: [] } : zip]);
    },
  });
}
