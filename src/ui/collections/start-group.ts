import type { Collection, ListedFile } from '../../model/listing';
import { send } from '../client/send';
import { folders } from '../saving/folders.svelte';
import { missingFromFolder } from '../saving/group-paths';
import { notices } from '../state/notices.svelte';
import { rowKey } from '../state/row';
import { view } from '../state/view.svelte';
import { counted } from '../words/units';

/** Adds the picked files as one group, less those that its folder holds already. Call it on a click. */
export async function startGroup(
  { id, name }: Collection,
  picked: ListedFile[],
  signal: AbortSignal,
): Promise<void> {
  const folder = folders.of(id);
  if (folder && !folder.granted) await folders.restore(folder);
  const files = await missingFromFolder({ id, name }, picked);
  if (signal.aborted) return;
  if (files.length > 0) {
    await send('addGroup', { id, name, files });
    view.sought = rowKey('group', id);
  }
  const skipped = picked.length - files.length;
  if (skipped > 0)
    notices.show({
      text: `Skipped ${counted(skipped, 'file')} that “${folder?.handle.name}” already holds.`,
    });
}
