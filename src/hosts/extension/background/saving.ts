import type { Download } from '../../../model/download';
import { AutoSave } from '../../../save/auto-save';
import { subfolderOf } from '../../../save/folder/subfolder';
import { ChangedError, DamagedError } from '../../../model/read-errors';
import type { Service } from '../../../app/service/service';
import { browserDownloads, groupDownloads } from './browser-downloads';
import { idbWritten } from '../../../storage/idb/written';
import { clock } from '../../browser/worker/platform';

const written = idbWritten();
let autoSave: AutoSave | undefined;
const held = new Map<string, Promise<unknown>>();

/** The download is not saved until `work` is done. */
export function holdingSave(key: string, work: () => Promise<void>): Promise<void> {
  const done = work().finally(() => held.delete(key));
  held.set(
    key,
    done.catch(() => undefined),
  );
  return done;
}

/** Saves into the browser's download folder, a group into its subfolder. Resolves when nothing is left to save. */
export async function saveFinished(
  { storage, commands }: Service,
  downloads: readonly Download[],
): Promise<void> {
  autoSave ??= new AutoSave({
    storage,
    saved: commands.saved,
    locks: navigator.locks,
    clock,
    placeOf: async (group) =>
      group?.kind === 'collection'
        ? { destination: groupDownloads, prefix: `${await subfolderOf(written, group)}/` }
        : { destination: browserDownloads, prefix: '' },
    async failed({ key, generation }, error) {
      if (error instanceof DamagedError) await commands.damaged(error.chunk);
      // One that has changed comes up again when it is complete.
      else if (!(error instanceof ChangedError))
        await commands.saveFailed({ key, generation, cause: (error as Error).message });
    },
  });
  await Promise.all(downloads.map(({ key }) => held.get(key)));
  return autoSave.enqueue(downloads);
}
