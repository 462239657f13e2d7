// A stream makes one file and no folder, so a job of several files is saved as a ZIP.
import { safeName, splitExtension } from '../../formats/files/file-name';
import type { Waiting } from '../../engine/read/waiting';
import { arrivingFiles } from '../../jobs/entries/arriving-files';
import { entriesOf } from '../../jobs/entries/entries';
import type { Entry, RowFile } from '../../jobs/entries/entry';
import { layoutOf } from '../../jobs/video/layout';
import { isVideo, type Group, type VideoGroup } from '../../model/jobs/group';
import { zipEntry } from '../../save/zip';
import type { StorageReader } from '../../storage/storage';

export function streamedNameOf(job: Group): string {
  if (!isVideo(job)) return `${safeName(job.name)}.zip`;
  return isOneFile(job) ? job.name : `${splitExtension(job.name)[0]}.zip`;
}

function isOneFile({ video: { tracks, survey } }: VideoGroup): boolean {
  return tracks.every(({ kind }) => kind !== 'subtitles') && (!survey || layoutOf(survey).files.length === 1);
}

/** A collection grows as its files finish. A video gives nothing until it is `complete`, since its files are laid out only then. */
export async function arrivingJob(
  waiting: Waiting & { storage: StorageReader },
  job: Group,
  complete: Promise<Group>,
): Promise<Entry> {
  const { storage } = waiting;
  const path = streamedNameOf(job);
  if (!isVideo(job)) return zipEntry(path, await arrivingFiles(waiting, storage, job.id));
  async function* entries(): AsyncGenerator<Entry> {
    yield* (await entriesOf(storage, await complete)).entries;
  }
  if (!isOneFile(job)) return zipEntry(path, entries());
  const holds: RowFile[] = [];
  return {
    path,
    holds,
    async *read() {
      for await (const entry of entries()) {
        yield* entry.read();
        for (const file of entry.holds ?? []) holds.push(file);
      }
    },
  };
}
