import { storedBytes, type Download } from '../../model/download';
import type { Group } from '../../model/group';
import type { Entry } from '../../save/entry';
import { readDownloads, readMembers } from '../../store/reads';
import { database } from '../state/database';
import { notices } from '../state/notices.svelte';
import { question } from '../state/question.svelte';
import { isFinished, rowKey } from '../state/row';
import { counted, formatCount } from '../words/units';
import { folders } from './folders.svelte';
import { markSaved, saveAs } from './save-as';

export interface GroupFile {
  path: string;
  download: Download;
}

export async function filesOf(group: string): Promise<GroupFile[]> {
  const members = await readMembers(database, group);
  const downloads = await readDownloads(
    database,
    members.map(({ url }) => url),
  );
  return members.flatMap(({ path }, index) => (downloads[index] ? { path, download: downloads[index] } : []));
}

/** Finished files go there now, and the others as they finish. */
export async function saveGroupToFolder({ id }: Group): Promise<void> {
  if (!(await folders.choose(id))) return;
  const { autoSave } = await import('./auto-save');
  const files = await filesOf(id);
  autoSave.enqueue(files.map(({ download }) => download).filter(isAtHand));
  const freed = files.filter(({ download }) => download.freed).length;
  if (freed > 0)
    notices.show({ text: `${counted(freed, 'file')} had been saved before, and stay where they are.` });
}

export async function saveGroupAsZip({ id, name }: Group): Promise<void> {
  const [all, { safeName }] = await Promise.all([filesOf(id), import('../../formats/file-name')]);
  const files = all.filter(({ download }) => isAtHand(download));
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
  await saveAs({
    key: rowKey('group', id),
    name: zipName,
    reads: files[0]?.download,
    size: files.reduce((sum, { download }) => sum + storedBytes(download), 0),
    async write(destination, watch) {
      const [{ saveZip }, { storedEntry }] = await Promise.all([
        import('../../save/zip'),
        import('../../save/stored-file'),
      ]);
      const entries: Entry[] = files.map(({ download, path }) => storedEntry(database, download, path));
      await saveZip(destination, zipName, entries, watch);
      // A partial ZIP frees nothing, so that a whole one can follow. Another row may need a shared file.
      if (files.length < all.length) return;
      const frees = ({ listed, groups }: Download): boolean =>
        destination !== 'browser' && !listed && groups.length === 1;
      for (const free of [true, false]) {
        const saved = files.map(({ download }) => download).filter((download) => frees(download) === free);
        if (saved.length > 0)
          await markSaved(
            saved.map(({ url, generation }) => ({ url, generation })),
            free,
          );
      }
    },
  });
}

function isAtHand({ state, freed }: Download): boolean {
  return isFinished(state) && !freed;
}
