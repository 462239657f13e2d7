import { safeName } from '../../formats/file-name';
import type { Group } from '../../model/group';
import { pickFolder } from '../../save/destination';
import type { Entry } from '../../save/entry';
import { readSite, type Site } from '../../save/site';
import { exportOf, manifestName } from '../../save/site-export';
import { saveSiteToFolder } from '../../save/site-folder';
import { saveZip } from '../../save/zip';
import { send } from '../client/send';
import { reportSaveFailure } from '../saving/failure';
import { saveAs } from '../saving/save-as';
import { saves } from '../saving/saves.svelte';
import { database } from '../state/database';
import { notices } from '../state/notices.svelte';
import { question } from '../state/question.svelte';
import { isFinished, rowKey, rowOfGroup } from '../state/row';
import { counted } from '../words/units';

export async function saveSiteAsZip(group: Group, adjust: boolean): Promise<void> {
  if (!(await isWorthSaving(group))) return;
  const name = `${safeName(group.name)}.zip`;
  await saveAs({
    key: rowKey('group', group.id),
    name,
    size: group.tally.stored,
    async write(destination, watch) {
      const site = await readSite(database, group.id);
      const { entries, manifest } = exportOf(database, site, adjust);
      async function* all(): AsyncGenerator<Entry> {
        yield* entries;
        yield manifest(manifestName(group.name));
      }
      await saveZip(destination, name, all(), watch);
      await conclude(site, adjust);
    },
  });
}

export async function saveSiteAsFolder(group: Group, adjust: boolean): Promise<void> {
  if (!(await isWorthSaving(group))) return;
  let signal: AbortSignal | undefined;
  try {
    const root = await pickFolder();
    if (!root) return;
    await saves.run(rowKey('group', group.id), group.tally.stored, async (watch) => {
      signal = watch.signal;
      const site = await readSite(database, group.id);
      const files = exportOf(database, site, adjust);
      const { leftAlone } = await saveSiteToFolder(
        root,
        files,
        manifestName(group.name),
        watch,
        askToReplace,
      );
      if (leftAlone === 0) return conclude(site, adjust);
      notices.show({ text: `Saved, but for the ${counted(leftAlone, 'file')} that you kept as they were.` });
    });
  } catch (error) {
    const again = { label: 'Try again', run: () => saveSiteAsFolder(group, adjust) };
    if (!signal?.aborted) await reportSaveFailure(group.name, error, again);
  }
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

function askToReplace(paths: string[]): Promise<boolean> {
  return question.ask({
    title: `Replace ${counted(paths.length, 'file')} in the folder?`,
    text: `${paths[0]}${paths.length > 1 ? ' and others differ' : ' differs'} from the site’s, and from what an earlier export wrote. Any changes made there will be lost.`,
    yes: 'Replace',
  });
}

async function conclude({ reap, unfinished, pathOf }: Site, adjusted: boolean): Promise<void> {
  const start = adjusted ? pathOf(reap.start) : undefined;
  if (unfinished > 0)
    notices.show({ text: `Saved without ${counted(unfinished, 'unfinished file')}.`, failure: true });
  else if (reap.state === 'done') await send('reapSaved', { id: reap.id, run: reap.run });
  if (start) notices.show({ text: `To browse the site, open ${start}.` });
}
