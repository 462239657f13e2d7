import { safeName } from '../../formats/file-name';
import type { Group } from '../../model/group';
import type { Entry } from '../../save/entry';
import { folderDestination } from '../../save/folder';
import { pickFolder } from '../../save/pickers';
import { readSite, type Site } from '../../save/site';
import { exportOf, manifestName } from '../../save/site-export';
import { overEarlierExport } from '../../save/site-folder';
import { zipEntry } from '../../save/zip';
import { send } from '../client/send';
import { saveRow } from '../saving/save-row';
import { database } from '../state/database';
import { notices } from '../state/notices.svelte';
import { question } from '../state/question.svelte';
import { isFinished, rowKey, rowOfGroup } from '../state/row';
import { counted } from '../words/units';

export async function saveSiteAsZip(group: Group, adjust: boolean): Promise<void> {
  if (!(await isWorthSaving(group))) return;
  const name = `${safeName(group.name)}.zip`;
  await saveRow({
    key: rowKey('group', group.id),
    name,
    size: group.tally.stored,
    async run(write) {
      const site = await readSite(database, group.id);
      const { entries, manifest } = exportOf(database, site, adjust);
      async function* all(): AsyncGenerator<Entry> {
        yield* entries;
        yield manifest(manifestName(group.name));
      }
      await write([zipEntry(name, all())]);
      await conclude(site, adjust);
    },
  });
}

export async function saveSiteAsFolder(group: Group, adjust: boolean): Promise<void> {
  if (!(await isWorthSaving(group))) return;
  let root: FileSystemDirectoryHandle | undefined;
  await saveRow({
    key: rowKey('group', group.id),
    name: group.name,
    size: group.tally.stored,
    pick: async () => (root = await pickFolder()) && folderDestination(root),
    async run(write) {
      const site = await readSite(database, group.id);
      const { entries, manifest } = exportOf(database, site, adjust);
      const name = manifestName(group.name);
      const leftAlone = await write(overEarlierExport(root!, entries, name));
      await write([{ ...manifest(name), replaces: async () => true }]);
      if (leftAlone === 0) return conclude(site, adjust);
      notices.show({ text: `Saved, but for the ${counted(leftAlone, 'file')} that you kept as they were.` });
    },
  });
}

async function isWorthSaving(group: Group): Promise<boolean> {
  const { complete = 0, saved = 0 } = group.tally.states;
  if (complete + saved === 0) {
    notices.show({ text: 'There is nothing to save: this reap has no finished file.' });
    return false;
  }
  return (
    isFinished(rowOfGroup(group).state) ||
    question.ask({
      title: `Save the ${counted(complete + saved, 'file')} reaped so far?`,
      text: 'The reap is not finished. Links to what it lacks will lead to the live site.',
      yes: 'Save these',
    })
  );
}

async function conclude({ reap, unfinished, pathOf }: Site, adjusted: boolean): Promise<void> {
  const start = adjusted ? pathOf(reap.start) : undefined;
  if (unfinished > 0)
    notices.show({ text: `Saved without ${counted(unfinished, 'unfinished file')}.`, failure: true });
  else if (reap.state === 'done') await send('reapSaved', { id: reap.id, run: reap.run });
  if (start) notices.show({ text: `To browse the site, open ${start}.` });
}
