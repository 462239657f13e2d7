import { stemOf } from '../../formats/web/video-names';
import { entriesOf } from '../../jobs/entries/entries';
import type { Entry, RowFile } from '../../jobs/entries/entry';
import { filesIn, ownFiles } from '../../jobs/entries/row-files';
import { entryOf } from '../../jobs/entries/stored-file';
import { batchesOf } from '../../lib/batches';
import { MiB } from '../../lib/bytes';
import { isFreed, isWhole, storedBytes } from '../../model/download';
import { isVideo, stateOfGroup, type VideoGroup } from '../../model/jobs/group';
import { isFinished, type DownloadState } from '../../model/status';
import { folderDestination } from '../../save/folder/destination';
import { pickFile } from '../../save/picked-file';
import type { Folder } from '../../storage/folder';
import type { Context } from '../family';
import { SAVE_ALL, type SaveAllRequest } from '../interface/saving';
import { saveByHand } from './by-hand';
import { filesOf, isJob, madeJobsAmong, recordsOf } from './many-rows';
import { zipOf } from './save-row';

/** Storage is freed after each batch. */
const BATCH = { files: 256, bytes: 64 * MiB };

const sizeOf = (files: readonly RowFile[]): number =>
  files.reduce((sum, { download }) => sum + storedBytes(download), 0);

const unfinishedAmong = (files: readonly RowFile[]): number =>
  files.filter(({ download }) => !isFinished(download.status.state)).length;

/** The finished files that are not saved yet, or where there are none, those that are still stored. */
function toSave(files: readonly RowFile[]): RowFile[] {
  const complete = files.filter(({ download }) => download.status.state === 'complete');
  return complete.length > 0 ? complete : files.filter(({ download }) => isWhole(download));
}

export function saveAll(context: Context, request: SaveAllRequest): Promise<void> {
  return request.to === 'zip' ? asZip(context, request) : toFolder(context, request);
}

async function asZip(context: Context, request: SaveAllRequest): Promise<void> {
  const { storage, emit } = context;
  const records = await recordsOf(context, request.rows);
  const all = await filesOf(context, records);
  const zipName = `${stemOf(request.name ?? 'keepbytes-files')}.zip`;
  const jobs = madeJobsAmong(records);
  const videosIn = (state: DownloadState): VideoGroup[] =>
    jobs.filter(isVideo).filter((video) => stateOfGroup(video) === state);
  const [complete, saved] = [videosIn('complete'), videosIn('saved')];
  const isAgain = complete.length === 0 && all.every(({ download }) => download.status.state !== 'complete');
  const files = toSave(all).filter(({ download }) => isAgain || download.status.state === 'complete');
  const videos = isAgain ? await stillStored(context, saved) : complete;
  const report = {
    kind: 'saved-all',
    files: files.length + videos.length,
    unfinished: unfinishedAmong(all) + jobs.filter(isVideo).length - complete.length - saved.length,
    leftJobs: !jobs.every(isVideo),
  } as const;
  if (report.files === 0) return emit({ kind: 'notice', notice: report });
  const taken = new Set(files);
  const savedBefore =
    all.filter((file) => !taken.has(file) && file.download.status.state === 'saved').length +
    (saved.length - (isAgain ? videos.length : 0));
  await saveByHand(context, {
    key: SAVE_ALL,
    name: zipName,
    size: videos.reduce((sum, { tally }) => sum + tally.stored, sizeOf(files)),
    retry: { command: 'saveAll', input: request },
    pick: () => pickFile(context, zipName),
    cancelled: () => emit({ kind: 'notice', notice: { kind: 'save-all-cancelled' } }),
    async run(write, { file: name = zipName }) {
      async function* entries(): AsyncGenerator<Entry> {
        for (const file of files) yield entryOf(storage, file);
        for (const job of videos)
          yield* (await entriesOf(storage, job, { prefix: job.video.prefix })).entries;
      }
      await write([await zipOf(zipName, entries())]);
      emit({ kind: 'notice', notice: { ...report, zip: { name, savedBefore } } });
    },
  });
}

async function stillStored({ storage }: Context, videos: VideoGroup[]): Promise<VideoGroup[]> {
  const stored: VideoGroup[] = [];
  for (const video of videos)
    if ((await filesIn(storage, video.id)).every(({ download }) => isWhole(download))) stored.push(video);
  return stored;
}

/** Each job gets a subfolder there, which its unfinished files go on to as they finish. */
async function toFolder(context: Context, request: SaveAllRequest): Promise<void> {
  const { storage, destinations, emit } = context;
  const { folders } = context.saver;
  const records = await recordsOf(context, request.rows);
  const all = records.flatMap((record) => (isJob(record) ? [] : ownFiles(record)));
  const files = toSave(all);
  const downloads = [...new Set(files.map(({ download }) => download))];
  let root: Folder | undefined;
  await saveByHand(context, {
    key: SAVE_ALL,
    name: 'Some of the list',
    size: sizeOf(files),
    retry: { command: 'saveAll', input: request },
    pick: async () => (root = await destinations.pickFolder()) && folderDestination(context.saver.disk, root),
    async cancelled() {
      const now = await storage.downloads(downloads.map(({ key }) => key));
      const saved = now.filter((download) => download && isFreed(download)).length;
      const folder = { name: root!.name, saved, of: downloads.length };
      emit({ kind: 'notice', notice: { kind: 'save-all-cancelled', folder } });
    },
    async run(write) {
      for (const batch of batchesOf(downloads, storedBytes, BATCH))
        await write(batch.flatMap(ownFiles).map((file) => entryOf(storage, file)));
      // Last, since jobs then save themselves, and a cancel would not stop them.
      await folders.open();
      const jobs = records.filter(isJob).filter(({ kind, id }) => kind !== 'site' && !folders.of(id));
      await folders.share(
        root!,
        jobs.map(({ id }) => id),
      );
      if (files.length + unfinishedAmong(all) === 0 && jobs.length > 0) return;
      const leftJobs = madeJobsAmong(records).some(({ id }) => !folders.of(id));
      emit({
        kind: 'notice',
        notice: {
          kind: 'saved-all',
          files: files.length,
          following: jobs.length,
          unfinished: unfinishedAmong(all),
          leftJobs,
        },
      });
    },
  });
}
