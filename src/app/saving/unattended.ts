import { AutoSave } from '../../save/auto-save';
import { subfolderOf } from '../../save/folder/subfolder';
import type { Destination } from '../../save/save';
import type { Written } from '../../storage/written';
import type { Context } from '../family';
import { mendsItself, takeFailure } from './failure';

export interface UnattendedPorts extends Pick<Context, 'storage' | 'locks' | 'clock'> {
  commands: Pick<Context['commands'], 'saved' | 'saveFailed' | 'archiveSaved' | 'damaged'>;
  written: Written;
  /** Takes single files and videos. */
  files: Destination;
  /** Takes a collection's or an archive's files, whose paths begin with its subfolder. */
  collections: Destination;
}

/** Saves finished files where no user is there to ask or tell. A failure goes on the download's own record. */
export function unattendedSaving(ports: UnattendedPorts): AutoSave {
  const { storage, locks, clock, commands, written } = ports;
  return new AutoSave({
    storage,
    locks,
    clock,
    saved: commands.saved,
    placeOf: async (job) =>
      job?.kind === 'collection' || job?.kind === 'archive'
        ? { destination: ports.collections, prefix: `${await subfolderOf(written, job)}/` }
        : { destination: ports.files, prefix: '' },
    cancelled: ({ key, generation }) =>
      commands.saveFailed({ key, generation, cause: 'the save was cancelled' }),
    archiveSaved: commands.archiveSaved,
    async archiveFailed({ id, selection }, error) {
      if (mendsItself(await takeFailure(ports, error))) return;
      const problem = { kind: 'save-failed', cause: (error as Error).message } as const;
      await commands.archiveSaved({ id, selection, problem });
    },
    async failed({ key, generation }, error) {
      if (mendsItself(await takeFailure(ports, error))) return;
      await commands.saveFailed({ key, generation, cause: (error as Error).message });
    },
  });
}
