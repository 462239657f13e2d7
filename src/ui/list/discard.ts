// Every control that discards stored bytes goes through this file.
import type { Download } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import { bytesAtRisk, orphansOf, pagesAtRisk } from '../../model/removal';
import { heldOf } from '../../model/sharing';
import { downloadsOf } from '../../storage/records';
import { send } from '../client/send';
import { saves } from '../saving/saves.svelte';
import { storage } from '../state/storage-reader';
import { library } from '../state/library.svelte';
import { question } from '../state/question.svelte';
import { targetsOf, type Row } from '../state/row';
import { view } from '../state/view.svelte';
import { formatSize, nameOrCount } from '../../text/units';

export async function removeRows(rows: readonly Row[]): Promise<void> {
  const targets = targetsOf(rows);
  const downloads = await downloadsOf(storage, targets);
  const doomed = orphansOf(downloads, [...library.removals, targets]);
  const groups = targets.groups.flatMap((id) => library.groups.get(id) ?? []);
  const pageBytes = groups.reduce((sum, group) => sum + pagesAtRisk(group, downloads), 0);
  if (!(await mayDiscard(doomed, `Remove ${nameOrCount(rows)}?`, 'Remove', { pageBytes }))) return;
  for (const { key } of rows) {
    if (saves.progress.has(key)) saves.cancel(key);
    view.selected.delete(key);
    view.detailed.delete(key);
  }
  await send('removeSoon', targets);
}

export async function startOver(downloads: readonly Download[]): Promise<void> {
  const title = `Start ${nameOrCount(downloads)} over?`;
  if (!(await mayDiscard(downloads, title, 'Start over'))) return;
  for (const download of downloads) await send('startOver', heldOf(download));
}

export async function startVideoOver({ id, name }: Group): Promise<void> {
  const segments = await downloadsOf(storage, { keys: [], groups: [id] });
  if (await mayDiscard(segments, `Start ${nameOrCount([{ name }])} over?`, 'Start over'))
    await send('startVideoOver', { id });
}

/** Asks whenever the bytes may be the only copy. */
async function mayDiscard(
  downloads: readonly Download[],
  title: string,
  yes: string,
  { pageBytes = 0 } = {},
): Promise<boolean> {
  const atRisk = downloads.filter((download) => bytesAtRisk(download) > 0);
  if (atRisk.length === 0 && pageBytes === 0) return true;
  const size = formatSize(atRisk.reduce((sum, download) => sum + bytesAtRisk(download), pageBytes));
  const caution = atRisk.some(({ status }) => status.state === 'saved')
    ? 'That may be the only copy, so check first that what you saved is on your disk.'
    : 'None of it has been saved.';
  return question.ask({ title, text: `This discards what is stored (${size}). ${caution}`, yes });
}
