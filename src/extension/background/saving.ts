import type { Download } from '../../model/download';
import { AutoSave } from '../../save/auto-save';
import { subfolderOf } from '../../save/collection-store';
import { ChangedError, DamagedError, UNWATCHED } from '../../save/entry';
import { saveVideo } from '../../save/video';
import type { Service } from '../../worker/service';
import { browserDownloads } from './browser-downloads';

let autoSave: AutoSave | undefined;

/** Saves into the browser's download folder, a group into its subfolder. Resolves when nothing is left to save. */
export function saveFinished({ database, commands }: Service, downloads: readonly Download[]): Promise<void> {
  autoSave ??= new AutoSave({
    database,
    saved: commands.saved,
    placeOf: async (group) => ({
      destination: browserDownloads,
      prefix: group ? `${await subfolderOf(group)}/` : '',
    }),
    saveVideo: (group) =>
      saveVideo({ database, saved: commands.saved }, group, browserDownloads, group.video.prefix, UNWATCHED),
    async failed({ url, generation }, error) {
      if (error instanceof DamagedError) await commands.damaged(error.chunk);
      // One that has changed comes up again when it is complete.
      else if (!(error instanceof ChangedError))
        await commands.saveFailed({ url, generation, cause: (error as Error).message });
    },
  });
  return autoSave.enqueue(downloads);
}
