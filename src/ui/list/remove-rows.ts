import { isFreed, storedBytes } from '../../model/download';
import { send } from '../client/send';
import { filesOf } from '../saving/save-group';
import { saves } from '../saving/saves.svelte';
import { library } from '../state/library.svelte';
import { question } from '../state/question.svelte';
import { targetsOf, type Row } from '../state/row';
import { view } from '../state/view.svelte';
import { counted, formatSize } from '../words/units';

/** Asks first where bytes that were never saved would go. */
export async function removeRows(rows: readonly Row[]): Promise<void> {
  const unsaved = rows.reduce((sum, row) => sum + unsavedBytes(row), 0);
  const agreed =
    unsaved === 0 ||
    (await question.ask({
      title: `Remove ${rows.length === 1 ? rows[0]?.name : counted(rows.length, 'download')}?`,
      text: `What is stored and not saved will be discarded: ${rows.some(({ kind }) => kind === 'group') ? 'up to ' : ''}${formatSize(unsaved)}.`,
      yes: 'Remove',
    }));
  if (!agreed) return;
  for (const { key } of rows) {
    if (saves.progress.has(key)) saves.cancel(key);
    view.selected.delete(key);
    view.detailed.delete(key);
  }
  // The focused button is about to go, and would take the keyboard back to the top of the page.
  document.querySelector<HTMLElement>('#queue')?.focus({ preventScroll: true });
  await send('remove', { targets: targetsOf(rows) });
}

/** A file that was handed to the browser still has its stored copy, which goes only on the user's word. */
export async function clearSaved(): Promise<void> {
  const saved = library.rows.filter(({ state }) => state === 'saved');
  const holding = await Promise.all(saved.map(keepsCopy));
  const kept = saved.filter((_, index) => holding[index]);
  await send('remove', { targets: targetsOf(saved), onlySaved: true });
  if (kept.length === 0) return;
  const agreed = await question.ask({
    title: `Remove the stored copy of ${counted(kept.length, 'download')}?`,
    text: 'KeepBytes could not see the save finish, or keeps the copy for a later refresh. Check the saved files first.',
    yes: 'Remove',
  });
  if (agreed) await send('remove', { targets: targetsOf(kept) });
}

async function keepsCopy({ kind, id }: Row): Promise<boolean> {
  const own = library.downloads.get(id);
  if (kind === 'download') return !own || !isFreed(own);
  return (await filesOf(id)).some(({ download }) => !isFreed(download));
}

function unsavedBytes({ kind, id, state }: Row): number {
  if (state === 'saved') return 0;
  if (kind === 'group') return library.groups.get(id)?.tally.stored ?? 0;
  const download = library.downloads.get(id);
  return download && !isFreed(download) ? storedBytes(download) : 0;
}
