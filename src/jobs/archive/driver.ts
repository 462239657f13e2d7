import type { JobEngine } from '../../engine/job-engine';
import { splitExtension } from '../../formats/files/file-name';
import { unusable } from '../../formats/unusable';
import type { Clock } from '../../lib/waiting';
import type { Performers } from '../../model/command';
import { isFreed } from '../../model/download';
import { archiveIdOf, type ArchiveCommands } from '../../model/jobs/archive';
import type { ArchiveGroup } from '../../model/jobs/group';
import type { RecordReader } from '../../storage/records';
import type { JobDriver } from '../driver';
import { idOf } from '../entries/entry';

/** The job is an ask for ranges of one download, which the engine meets by itself. */
export function createArchiveDriver(
  engine: JobEngine,
  records: Pick<RecordReader, 'groups'>,
  clock: Clock,
): JobDriver<ArchiveGroup> & { commands: Performers<ArchiveCommands> } {
  const nothing = async (): Promise<undefined> => undefined;
  return {
    run: nothing,
    pause: nothing,
    resume: nothing,
    stop: nothing,
    refresh: nothing,
    remove: (_ids, deleteRecords) => deleteRecords(),
    leftOut: async () => [],

    commands: {
      async addArchive({ key, selection, ranges, size }) {
        const [download] = await engine.downloads([key]);
        if (!download || isFreed(download) || idOf(download) !== selection.fetching)
          throw unusable('The ZIP has been saved, removed or started over meanwhile. Look inside it again.');
        const id = archiveIdOf(key);
        const group: Omit<ArchiveGroup, 'tally'> = {
          id,
          kind: 'archive',
          name: splitExtension(download.name)[0],
          order: download.order,
          addedAt: clock.date(),
          link: { url: key },
          status: { state: 'complete' },
          keepsKeys: true,
          selection,
          size,
        };
        await engine.holdRanges(group, key, ranges);
        return id;
      },

      async archiveSaved({ id, selection }) {
        const job = (await records.groups()).find((group) => group.id === id);
        // More may have been picked during the save.
        if (JSON.stringify(job?.selection) === JSON.stringify(selection))
          await engine.describe({ id, status: { state: 'saved', bytes: 'kept' } });
      },
    },
  };
}
