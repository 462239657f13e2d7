import type { Entries } from '../../jobs/entries/entry';
import type { Watch } from '../../lib/content';
import { Signal } from '../../lib/waiting';
import type { Download } from '../../model/download';
import { save, type Destination, type SaveHost } from '../../save/save';
import type { Context } from '../family';
import type { Retry } from '../interface/saving';
import { isStillStored, takeFailure, tellFailure } from './failure';

/** One save that the user has asked for. */
export interface SaveTask {
  /** The row that shows the progress. */
  key: string;
  name: string;
  size: number;
  /** A download whose chunks it needs. If another save has freed them, there is nothing left to do. */
  reads?: Download;
  retry: Retry;
  /** Undefined when the user cancels. */
  pick(): Promise<Destination | undefined>;
  /** `write` returns how many entries were left out, for files in the way that the user kept. */
  run(write: (entries: Entries) => Promise<number>, destination: Destination): Promise<unknown>;
  cancelled?(): unknown;
}

/** Asks where to save and does it, with progress, cancelling and a notice on failure. */
export function saveByHand(context: Context, task: SaveTask): Promise<void> {
  const { saves } = context.saver;
  const host = saveHostOf(context);
  // The picker empties the file that is picked. No other save may meanwhile write it and free its bytes.
  return saves.alone(task.key, async () => {
    if (task.reads && !(await isStillStored(context, task.reads))) return;
    let watch: Watch | undefined;
    let picked: Destination | undefined;
    try {
      const destination = (picked = await task.pick());
      if (!destination) return;
      await saves.show(task.key, task.size, (shown) => {
        watch = shown;
        return task.run(
          async (entries) => (await save(host, entries, destination, shown)).length,
          destination,
        );
      });
    } catch (error) {
      await picked?.abandon?.().catch(() => undefined);
      if (watch?.signal.aborted) await task.cancelled?.();
      else tellFailure(context, task, await takeFailure(context, error));
    }
  });
}

const NEWS_WITHIN_MS = 1000;

function saveHostOf({ storage, clock, send, subscribe, ask }: Context): SaveHost {
  return {
    storage,
    // It waits for the news as well as the answer, so that a row goes from being saved straight to `saved`.
    async saved(input) {
      const heard = new Signal(clock);
      const stop = subscribe((event) => {
        if (event.kind === 'news' && event.news.downloads.some(({ status }) => status.state === 'saved'))
          heard.notify();
      });
      try {
        await send('saved', input);
        await heard.wait(NEWS_WITHIN_MS);
      } finally {
        stop();
      }
    },
    mayReplace: (paths) => ask({ kind: 'replace-files', paths }),
  };
}
