import { unusable } from '../../formats/unusable';
import { manifestsIn, remainsIn } from '../../jobs/site/export/earlier-export';
import { batchesOf } from '../../lib/batches';
import { MiB } from '../../lib/bytes';
import { rowKey } from '../../model/row';
import type { Folder } from '../../storage/folder';
import type { Context } from '../family';

const BATCH = { files: 64, bytes: 32 * MiB };

export async function rescan(
  { send, saver }: Context,
  root: Folder,
  { fast, browserLogin = false }: { fast?: boolean; browserLogin?: boolean },
): Promise<void> {
  const manifests = await manifestsIn(root);
  if (manifests.length === 0)
    throw unusable(
      `“${root.name}” holds no export of a site. Choose the folder that has its keepbytes-reap-….json file.`,
    );
  for (const { start, root: restoring, options, files: latest, earlier = [] } of manifests) {
    // A save that was cut short has not named every file yet.
    const files = [...new Map([...earlier, ...latest].map((file) => [file.url, file])).values()];
    const { id } = await send('reap', { start, options: { ...options, browserLogin }, fast, restoring });
    const total = files.reduce((sum, { size }) => sum + size, 0);
    const isDone = await saver.saves.run(rowKey('group', id), total, async ({ signal, advance }) => {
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
