import { unusable } from '../../formats/unusable';
import type { Manifest, ManifestFile } from '../../formats/web/site-manifest';
import { manifestsIn, remainsIn } from '../../jobs/site/export/earlier-export';
import { batchesOf } from '../../lib/batches';
import { MiB } from '../../lib/bytes';
import type { Watch } from '../../lib/content';
import type { CommandInput } from '../../model/command';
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
  for (const manifest of manifests) {
    const { start, root: restoring, options } = manifest;
    const { id } = await send('reap', { start, options: { ...options, browserLogin }, fast, restoring });
    const total = filesOf(manifest).reduce((sum, { size }) => sum + size, 0);
    const isDone = await saver.saves.run(rowKey('group', id), total, (watch) =>
      restoreExport(root, manifest, (files) => send('restoreReaped', { id, files }), watch),
    );
    if (isDone) await send('resume', { targets: { groups: [id] } });
  }
}

/** Hands `store` what the folder still holds of an export. False if it was cancelled. */
export async function restoreExport(
  root: Folder,
  manifest: Manifest,
  store: (files: CommandInput<'restoreReaped'>['files']) => Promise<void>,
  { signal, advance }: Watch,
): Promise<boolean> {
  let storing: Promise<void> | undefined;
  for (const batch of batchesOf(filesOf(manifest), ({ size }) => size, BATCH)) {
    // A batch is read, all its files at once, while the one before it is stored.
    const reading = batch.map(async (file) => ({ file, content: await remainsIn(root, file) }));
    const [read] = await Promise.all([Promise.all(reading), storing]);
    if (signal.aborted) return false;
    storing = store(read);
    advance(batch.reduce((sum, { size }) => sum + size, 0));
  }
  await storing;
  return true;
}

/** A save that was cut short has not named every file yet. */
function filesOf({ files, earlier = [] }: Manifest): ManifestFile[] {
  return [...new Map([...earlier, ...files].map((file) => [file.url, file])).values()];
}
