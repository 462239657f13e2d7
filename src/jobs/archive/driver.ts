import type { JobEngine } from '../../engine/job-engine';
import { splitExtension } from '../../formats/files/file-name';
import { unusable } from '../../formats/unusable';
import { Mutex, type Clock } from '../../lib/waiting';
import type { Performers } from '../../model/command';
import { isOutdated } from '../../model/asks';
import { isFreed } from '../../model/download';
import { ARCHIVE_CHANGED, archiveIdOf, type ArchiveCommands } from '../../model/jobs/archive';
import { hasAllSegments, type ArchiveGroup } from '../../model/jobs/group';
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
  // A pick must not come between the check of a saved selection and its record.
  const turns = new Mutex();
  const jobsAmong = async (ids: string[]): Promise<ArchiveGroup[]> =>
    (await records.groups()).filter(
      (job): job is ArchiveGroup => job.kind === 'archive' && ids.includes(job.id),
    );

  async function blockOutdated(ids: string[]): Promise<void> {
    for (const { id, status, tally } of await jobsAmong(ids))
      if (status.state === 'complete' && tally.states.blocked)
        await engine.describe({ id, status: { state: 'blocked', problem: ARCHIVE_CHANGED } });
  }

  return {
    run: nothing,
    pause: nothing,
    async resume(ids, only) {
      for (const job of only === 'paused' ? [] : await jobsAmong(ids))
        if (job.status.state === 'blocked' && hasAllSegments(job))
          await engine.describe({ id: job.id, status: { state: 'complete' } });
    },
    downloadChanged(download) {
      const outdated = download.asks?.filter((ask) => isOutdated(ask, download)) ?? [];
      // Where this fails, the job's tally still says that it is blocked.
      if (outdated.length > 0) blockOutdated(outdated.map(({ by }) => by)).catch(() => undefined);
    },
    stop: nothing,
    refresh: nothing,
    remove: (_ids, deleteRecords) => deleteRecords(),
    leftOut: async () => [],

    commands: {
      addArchive: ({ key, fetching, selection, ranges, size }) =>
        turns.run(async () => {
          const [download] = await engine.downloads([key]);
          if (!download || isFreed(download) || idOf(download) !== fetching)
            throw unusable(
              'The ZIP has been saved, removed or started over meanwhile. Look inside it again.',
            );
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
        }),

      archiveSaved: ({ id, selection, savedIn, problem }) =>
        turns.run(async () => {
          const [job] = await jobsAmong([id]);
          // More may have been picked during the save.
          if (!job || JSON.stringify(job.selection) !== JSON.stringify(selection)) return;
          if (problem) await engine.describe({ id, status: { state: 'blocked', problem } });
          else
            await engine.rangesSaved(
              { id, savedIn, status: { state: 'saved', bytes: 'kept' } },
              job.link.url,
            );
        }),
    },
  };
}
