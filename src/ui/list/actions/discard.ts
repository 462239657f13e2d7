import type { Download } from '../../../model/download';
import type { Group } from '../../../model/jobs/group';
import { heldOf } from '../../../model/sharing';
import { on, send } from '../../client/send';
import { targetsOf, type Row } from '../../state/row';
import { view } from '../../state/view.svelte';

export async function removeRows(rows: readonly Row[]): Promise<void> {
  const stop = on('removing', () => {
    for (const { key } of rows) {
      view.selected.delete(key);
      if (view.detailed === key) view.detailed = undefined;
    }
  });
  await send('remove', targetsOf(rows)).finally(stop);
}

export async function startOver(downloads: readonly Download[]): Promise<void> {
  await send('startOver', { downloads: downloads.map(heldOf) });
}

export async function startVideoOver({ id }: Group): Promise<void> {
  await send('startVideoOver', { id });
}
