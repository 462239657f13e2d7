import { handToBrowser } from './destinations';
import { segmentsOf } from '../../formats/files/paths';
import { queueList } from '../../save/results/queue-list';
import { library } from '../state/library.svelte';
import { filesOf } from './save-group';

export async function exportQueue(): Promise<void> {
  const files = await Promise.all(
    library.rows.map(async ({ kind, id, name }) => {
      if (kind === 'group' && library.groups.get(id)?.kind === 'site') return [];
      if (kind === 'group')
        return (await filesOf(id)).map((file) => ({
          ...file,
          path: segmentsOf(`${name}/${file.path}`).join('/'),
        }));
      const download = library.downloads.get(id);
      return download ? [{ download }] : [];
    }),
  );
  handToBrowser(new Blob([queueList(files.flat())]), 'keepbytes-queue.txt');
}
