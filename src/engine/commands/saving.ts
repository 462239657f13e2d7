import type { EngineCommands, Performers } from '../../model/command';
import { isSavable } from '../../model/download';
import { isReapId } from '../../model/reap';
import type { Parts } from './parts';
import { requeued } from './queueing';

export function savingCommands({
  jobs,
  scheduler,
}: Parts): Performers<Pick<EngineCommands, 'saved' | 'damaged'>> {
  return {
    saved: ({ files, free }) =>
      jobs.command(async () => {
        const generations = new Map(files.map(({ url, generation }) => [url, generation]));
        await jobs.amend([...generations.keys()], (download) => {
          if (download.generation !== generations.get(download.url) || !isSavable(download)) return undefined;
          // Saving a file in spite of its checksum proves nothing, and leaves the bytes for a repair.
          if (download.problem?.kind === 'checksum-mismatch') return undefined;
          const saved = { state: 'saved', problem: undefined } as const;
          // A reaped site needs its originals for the next refresh.
          if (!free || download.groups.some(isReapId)) return saved;
          return download.sha256
            ? { ...saved, freed: true, chunks: { clear: true } }
            : { ...saved, freed: true, keptForHash: true };
        });
        scheduler.roomFreed();
      }),

    async damaged({ url, generation, offset }) {
      await jobs.exclusiveTask(url, async (stored) => {
        const { download } = stored;
        if (download.generation !== generation || download.freed) return;
        const state = download.state === 'paused' ? {} : requeued(download);
        await stored.exclusive((commit) =>
          stored.forgetChunk(offset, (changes, chunks) => commit({ ...changes, ...state }, chunks)),
        );
      });
    },
  };
}
