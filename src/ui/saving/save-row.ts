import type { Download } from '../../model/download';
import type { Entries } from '../../jobs/entries/entry';
import type { Watch } from '../../lib/content';
import { pickFile, type PickedContent } from '../../save/picked-file';
import { save, type Destination, type SaveHost } from '../../save/save';
import { send } from '../client/send';
import { storage } from '../state/storage-reader';
import { library } from '../state/library.svelte';
import { question } from '../state/question.svelte';
import { counted } from '../../text/units';
import { isStillStored, reportSaveFailure, staysUnsaved } from './failure';
import { saves } from './saves.svelte';
import { destinations } from './destinations';

export interface SaveJob {
  /** The row that shows the progress. */
  key: string;
  name: string;
  size: number;
  /** A download whose chunks it needs. If another save has freed them, there is nothing left to do. */
  reads?: Download;
  /** What the picked file will hold, which decides the name that is offered. */
  content?: PickedContent;
  /** For Try again, where what is to be saved must be worked out anew. */
  again?(): Promise<void>;
  cancelled?(): unknown;
  /** Without it, the user picks a file. */
  pick?(): Promise<Destination | undefined>;
  /** `write` returns how many entries were left out, for files in the way that the user kept. */
  run(write: (entries: Entries) => Promise<number>, destination: Destination, watch: Watch): Promise<unknown>;
}

/** Asks where to save and does it, with progress, cancelling and a message on failure. Call it on a click. */
export function saveRow(job: SaveJob): Promise<void> {
  // The picker empties the file that is picked. No other save may meanwhile write it and free its bytes.
  return saves.alone(job.key, async () => {
    if (job.reads && !(await isStillStored(job.reads))) return;
    let watch: Watch | undefined;
    let picked: Destination | undefined;
    try {
      const destination = (picked = await (job.pick
        ? job.pick()
        : pickFile({ storage, destinations }, job.name, job.content)));
      if (!destination) return;
      await saves.show(job.key, job.size, (shown) => {
        watch = shown;
        return job.run(
          async (entries) => (await save(page, entries, destination, shown)).length,
          destination,
          shown,
        );
      });
    } catch (error) {
      await picked?.abandon?.().catch(() => undefined);
      if (watch?.signal.aborted) await job.cancelled?.();
      else
        await reportSaveFailure(job.name, error, {
          action: { label: 'Try again', run: job.again ?? (() => saveRow(job)) },
          while: staysUnsaved(job.key),
        });
    }
  });
}

const NEWS_WITHIN_MS = 1000;

export const page: SaveHost = {
  storage,
  // It waits for the news as well as the answer, so that a row goes from `saving` straight to `saved`.
  async saved(input) {
    let stop = (): void => {};
    const heard = new Promise<void>((resolve) => {
      stop = library.onNews(
        ({ downloads }) => downloads.some(({ status }) => status.state === 'saved') && resolve(),
      );
    });
    try {
      await send('saved', input);
      await Promise.race([heard, new Promise((resolve) => setTimeout(resolve, NEWS_WITHIN_MS))]);
    } finally {
      stop();
    }
  },
  mayReplace: (paths) =>
    question.ask({
      title: `Replace ${counted(paths.length, 'file')} in the folder?`,
      text: `${paths[0]}${paths.length > 1 ? ' and others differ' : ' differs'} from what is being saved, and from what an earlier save wrote. Any changes made there will be lost.`,
      yes: 'Replace',
    }),
};
