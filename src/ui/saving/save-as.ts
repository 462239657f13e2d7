import type { CommandInput } from '../../model/command';
import type { Download } from '../../model/download';
import { discardIfEmpty, pickDestination, type Destination } from '../../save/destination';
import type { Watch } from '../../save/entry';
import { send } from '../client/send';
import { library } from '../state/library.svelte';
import { isStillStored, reportSaveFailure } from './failure';
import { saves } from './saves.svelte';

export interface SaveJob {
  /** The row that shows the progress. */
  key: string;
  name: string;
  size: number;
  /** A download whose chunks it needs. If another save has freed them, there is nothing left to do. */
  reads?: Download;
  write(destination: Destination, watch: Watch): Promise<void>;
}

/** Asks where one file goes and writes it, with progress, cancelling and a message on failure. Call it on a click. */
export function saveAs(job: SaveJob): Promise<void> {
  // The picker empties the file that is picked. No other save may meanwhile write it and free its bytes.
  return saves.alone(job.key, async () => {
    if (job.reads && !(await isStillStored(job.reads))) return;
    let destination: Destination | undefined;
    let signal: AbortSignal | undefined;
    try {
      const picked = (destination = await pickDestination(job.name));
      if (!picked) return;
      await saves.show(job.key, job.size, (watch) => {
        signal = watch.signal;
        return job.write(picked, watch);
      });
    } catch (error) {
      if (destination) await discardIfEmpty(destination);
      if (!signal?.aborted)
        await reportSaveFailure(job.name, error, { label: 'Try again', run: () => saveAs(job) });
    }
  });
}

const NEWS_WITHIN_MS = 1000;

/** Waits for the news as well as the answer, so that a row goes from `saving` straight to `saved`. */
export async function markSaved(files: CommandInput<'saved'>['files'], free: boolean): Promise<void> {
  let stop = (): void => {};
  const heard = new Promise<void>((resolve) => {
    stop = library.onNews(({ downloads }) => downloads.some(({ state }) => state === 'saved') && resolve());
  });
  try {
    await send('saved', { files, free });
    await Promise.race([heard, new Promise((resolve) => setTimeout(resolve, NEWS_WITHIN_MS))]);
  } finally {
    stop();
  }
}
