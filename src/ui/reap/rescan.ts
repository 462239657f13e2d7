import { unusable } from '../../formats/unusable';
import { MiB } from '../../model/bytes';
import { batchesOf } from '../../save/batches';
import { manifestsIn, remainsIn } from '../../save/earlier-export';
import { send } from '../client/send';
import { saves } from '../saving/saves.svelte';
import { rowKey } from '../state/row';

const BATCH = { files: 64, bytes: 32 * MiB };

/** Takes in each export in the folder, then has the server asked only for what the folder lacks or has outdated. */
export async function rescan(root: FileSystemDirectoryHandle, fast: boolean): Promise<void> {
  const manifests = await manifestsIn(root);
  if (manifests.length === 0)
    throw unusable(
      `“${root.name}” holds no export of a site. Choose the folder that has its keepbytes-reap-….json file.`,
    );
  for (const { start, root: restoring, options, files } of manifests) {
    const { id } = await send('reap', { start, options, fast, restoring });
    const total = files.reduce((sum, { size }) => sum + size, 0);
    const isDone = await saves.run(rowKey('group', id), total, async ({ signal, advance }) => {
      let storing: Promise<void> | undefined;
      for (const batch of batchesOf(files, ({ size }) => size, BATCH)) {
        // A batch is read, all its files at once, while the one before it is stored.
        const reading = batch.map(async (file) => ({ file, content: await remainsIn(root, file) }));
        const [read] = await Promise.all([Promise.all(reading), storing]);
        if (signal.aborted) return false;
        storing = send('restoreReaped', { id, files: read });
        advance(batch.reduce((sum, { size }) => sum + size, 0));
      }
      await storing;
      return true;
    });
    if (isDone) await send('resume', { targets: { groups: [id] } });
  }
}
