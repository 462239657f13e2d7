import { safeName } from '../../formats/files/file-name';
import type { Group } from '../../model/jobs/group';
import { isCurrent } from '../../model/jobs/reap-address';
import { isFinished } from '../../model/status';
import { folderDestination } from '../../save/folder/destination';
import { pickFolder } from '../saving/destinations';
import { readSite, type Site } from '../../jobs/site/export/site';
import { zipEntry } from '../../save/zip';
import { send } from '../client/send';
import { saveRow } from '../saving/save-row';
import { storage } from '../state/storage-reader';
import { notices } from '../state/notices.svelte';
import { question } from '../state/question.svelte';
import { rowKey, rowOfGroup } from '../state/row';
import { counted } from '../../text/units';
import { BROWSE_COMMAND, NEEDS_SERVER } from './words';
import type { Folder } from '../../storage/folder';
import { disk } from '../saving/destinations';
import { entriesOf } from '../../jobs/entries/entries';

const NAMED = 5;

export async function saveSiteAsZip(group: Group, adjust: boolean): Promise<void> {
  if (!(await isWorthSaving(group))) return;
  const name = `${safeName(group.name)}.zip`;
  await saveRow({
    key: rowKey('group', group.id),
    name,
    size: group.tally.stored,
    async run(write) {
      const { entries, site } = await entriesOf(storage, group, { adjust });
      await write([zipEntry(name, entries)]);
      await conclude(site!, adjust);
    },
  });
}

export async function saveSiteAsFolder(group: Group, adjust: boolean): Promise<void> {
  if (!(await isWorthSaving(group))) return;
  let root: Folder | undefined;
  await saveRow({
    key: rowKey('group', group.id),
    name: group.name,
    size: group.tally.stored,
    pick: async () => (root = await pickFolder()) && folderDestination(disk, root),
    async run(write, _destination, { signal }) {
      const { entries, site } = await entriesOf(storage, group, { adjust, folder: root, signal });
      const leftAlone = await write(entries);
      if (leftAlone === 0) return conclude(site!, adjust);
      notices.show({ text: `Saved, but for the ${counted(leftAlone, 'file')} that you kept as they were.` });
    },
  });
}

async function isWorthSaving(group: Group): Promise<boolean> {
  const isDone = isFinished(rowOfGroup(group).state);
  const { new: added, changed, unchanged } = group.kind === 'site' ? group.crawl.counts : {};
  // Reading a large site could outlast the click that a picker needs.
  if (isDone && (added || changed || unchanged)) return true;
  const { files } = await readSite(storage, group.id);
  if (files.length === 0) notices.show({ text: 'There is nothing to save: this reap has no finished file.' });
  if (isDone || files.length === 0) return files.length > 0;
  return question.ask({
    title: `Save the ${counted(files.length, 'file')} reaped so far?`,
    text: `The reap is not finished. Links to what it lacks will lead to the live site. ${earlierVersions(files)}`,
    yes: 'Save these',
  });
}

/** Names the files that this run has not found to be the site's own, those known to be outdated first. */
function earlierVersions(files: Site['files']): string {
  const earlier = files.filter(({ address }) => !isCurrent(address));
  earlier.sort((a, b) => Number(Boolean(b.address.fetching)) - Number(Boolean(a.address.fetching)));
  if (earlier.length === 0) return '';
  return `${counted(earlier.length, 'file')} ${earlier.length > 1 ? 'are' : 'is'} in the older version of an earlier run: ${some(earlier.map(({ path }) => path))}.`;
}

function some(names: string[]): string {
  return names.slice(0, NAMED).join(', ') + (names.length > NAMED ? ' and others' : '');
}

async function conclude({ reap, files, lost, pathOf }: Site, adjusted: boolean): Promise<void> {
  const start = adjusted ? pathOf(reap.start) : undefined;
  const earlier = earlierVersions(files);
  if (earlier) notices.show({ text: `Saved. ${earlier}` });
  if (lost.length > 0) {
    const text = `Saved without ${some(lost)}, which another row has started over. Press “Fetch what is missing”.`;
    notices.show({ text, failure: true });
  } else if (reap.status.state === 'complete') await send('reapSaved', { id: reap.id, run: reap.run });
  if (reap.needsServer) notices.show({ text: `${NEEDS_SERVER} ${BROWSE_COMMAND}` });
  else if (start) notices.show({ text: `To browse the site, open ${start}.` });
}
