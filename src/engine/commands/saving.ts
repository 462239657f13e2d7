import { rowsInNeed } from '../../model/asks';
import type { EngineCommands, Performers } from '../../model/command';
import { isFreed, isSavable } from '../../model/download';
import { canSaveWhenDone } from '../../model/when-done';
import type { Parts } from './parts';
import { requeued } from './queueing';

export function savingCommands({
  context,
  tasks,
  scheduler,
}: Parts): Performers<
  Pick<EngineCommands, 'saved' | 'saveWhenDone' | 'saveJobWhenDone' | 'saveFailed' | 'damaged'>
> {
  return {
    saved: ({ files, free }) =>
      tasks.command(async (editor) => {
        const saved = new Map(files.map((file) => [file.key, file]));
        await editor.amend([...saved.keys()], (download) => {
          const { generation, copies = [] } = saved.get(download.key)!;
          if (download.generation !== generation || !isSavable(download)) return undefined;
          // Saving a file in spite of its checksum proves nothing, and leaves the bytes for a repair.
          if (download.status.problem?.kind === 'checksum-mismatch') return undefined;

          const earlier = download.status.state === 'saved' ? (download.savedAs ?? []) : [];
          const savedAs = [
            ...earlier.filter((old) => copies.every(({ group }) => group !== old.group)),
            ...copies,
          ];
          // Another row may have taken the download up while it was being written.
          const holders = rowsInNeed(download);
          const isNeeded =
            holders.length > 1 &&
            holders.some((row) => !savedAs.some(({ group, confirmed }) => confirmed && group === row));
          const done = { savedAs, given: { saveWhenDone: undefined } };
          if (!free || isNeeded) return { ...done, event: { type: 'save', bytes: 'kept' } };
          return download.sha256
            ? { ...done, event: { type: 'save', bytes: 'freed' }, chunks: { clear: true } }
            : { ...done, event: { type: 'save', bytes: 'kept-for-hash' } };
        });
        scheduler.roomFreed();
      }),

    saveWhenDone: ({ key, wish, byRule, unlessFinished }) =>
      tasks.command((editor) =>
        editor.amend([key], (download) => {
          if (wish && !canSaveWhenDone(download)) return undefined;
          if ((byRule && download.given.saveWhenDone) || (unlessFinished && isSavable(download)))
            return undefined;
          return { given: { saveWhenDone: wish } };
        }),
      ),

    saveJobWhenDone: ({ id, isAsked }) =>
      tasks.command(async (editor) => {
        const group = (await context.store.groups()).find((other) => other.id === id);
        if (group?.kind === 'collection' || group?.kind === 'video')
          await editor.commit({ groups: [{ id, saveWhenDone: isAsked }] });
      }),

    saveFailed: ({ key, generation, cause }) =>
      tasks.command((editor) =>
        editor.amend([key], (download) =>
          download.generation === generation && download.status.state === 'complete'
            ? {
                event: { type: 'block', problem: { kind: 'save-failed', cause } },
                given: { saveWhenDone: undefined },
              }
            : undefined,
        ),
      ),

    async damaged({ key, generation, offset }) {
      await tasks.exclusiveTask(key, async (stored) => {
        const { download } = stored;
        if (download.generation !== generation || isFreed(download)) return;
        await stored.dropChunk(offset, download.status.state === 'paused' ? {} : requeued(download));
      });
    },
  };
}
