import { storedBytes } from '../../model/download';
import { send } from '../client/send';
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
      text: `${formatSize(unsaved)} are stored and not all saved. They will be discarded.`,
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
  const kept = saved.filter(({ kind, id }) => kind === 'download' && !library.downloads.get(id)?.freed);
  await send('remove', { targets: targetsOf(saved), onlySaved: true });
  if (kept.length === 0) return;
  const agreed = await question.ask({
    title: `Remove the stored copy of ${counted(kept.length, 'file')}?`,
    text: 'KeepBytes cannot see whether the browser finished saving. Look in your downloads folder first.',
    yes: 'Remove',
  });
  if (agreed) await send('remove', { targets: targetsOf(kept) });
}

function unsavedBytes({ kind, id, state }: Row): number {
  if (state === 'saved') return 0;
  if (kind === 'group') return library.groups.get(id)?.tally.stored ?? 0;
  const download = library.downloads.get(id);
  return download && !download.freed ? storedBytes(download) : 0;
}
