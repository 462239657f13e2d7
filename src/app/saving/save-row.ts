import { safeName } from '../../formats/files/file-name';
import { entriesOf } from '../../jobs/entries/entries';
import { idOf, type Entries, type Entry } from '../../jobs/entries/entry';
import { filesIn, ownFile } from '../../jobs/entries/row-files';
import { storedEntry } from '../../jobs/entries/stored-file';
import { isFreed, isSavable, isWhole, partialSizeOf, storedBytes, type Download } from '../../model/download';
import { hasAllSegments, type ArchiveGroup, type Group } from '../../model/jobs/group';
import { rowKey } from '../../model/row';
import { folderDestination } from '../../save/folder/destination';
import { subfolderOf } from '../../save/folder/subfolder';
import { pickFile } from '../../save/picked-file';
import { unpack } from '../../save/unpack';
import type { Folder } from '../../storage/folder';
import type { Context } from '../family';
import type { SaveRequest } from '../interface/saving';
import { saveByHand } from './by-hand';
import type { Finished } from './finished';
import { planOf } from './job-plan';

/** Nothing slow may come before a picker opens, since it needs the click's activation. */
export async function saveRow(context: Context, finished: Finished, request: SaveRequest): Promise<void> {
  const { storage, list } = context;
  const { kind, id } = request.row;
  await list.open();
  if (kind === 'download') {
    const [download] = await storage.downloads([id]);
    if (download && (request.partial || isSavable(download))) await saveDownload(context, download, request);
    return;
  }
  const job = list.groups.get(id);
  if (job?.kind === 'collection' && request.to === 'folder') await keepInFolder(context, finished, job);
  else if (job?.kind === 'archive') await saveArchive(context, job, request);
  else if (job) await saveJob(context, job, request);
}

export async function zipOf(name: string, entries: Entries): Promise<Entry> {
  return (await import('../../save/zip')).zipEntry(name, entries);
}

function saveDownload(context: Context, download: Download, request: SaveRequest): Promise<void> {
  const { storage, destinations, emit } = context;
  const { partial, to } = request;
  const key = rowKey('download', download.key);
  const name = partial ? `${download.name}.part` : download.name;
  const size = partial ? partialSizeOf(download) : undefined;
  const mismatches = download.status.problem?.kind === 'checksum-mismatch';
  const content = download.sha256 ?? idOf(download);
  return saveByHand(context, {
    key,
    name,
    size: size ?? storedBytes(download),
    reads: download,
    retry: { command: 'save', input: request },
    async pick() {
      if (to !== 'folder')
        return to === 'downloads' ? destinations.downloads : pickFile(context, name, content);
      const folder = await destinations.pickFolder();
      return folder && folderDestination(context.saver.disk, folder);
    },
    async run(write) {
      await write([
        { ...storedEntry(storage, download, name, size), holds: partial ? [] : [ownFile(download)] },
      ]);
      if (mismatches && !partial)
        emit({
          kind: 'notice',
          notice: { kind: 'saved-despite-checksum', key: download.key, name, listed: download.listed },
        });
    },
  });
}

/** Members that are still on their way go to the folder once they are all here. */
async function saveArchive(context: Context, job: ArchiveGroup, request: SaveRequest): Promise<void> {
  const { storage, destinations, saver, send } = context;
  const toFolder = request.to === 'folder';
  if (toFolder && !hasAllSegments(job)) return void (await saver.folders.choose(job.id));
  const name = toFolder ? job.name : `${safeName(job.name)} (picked files).zip`;
  await saveByHand(context, {
    key: rowKey('group', job.id),
    name,
    size: job.size,
    retry: { command: 'save', input: request },
    async pick() {
      if (!toFolder) return pickFile(context, name);
      const folder = await destinations.pickFolder();
      return folder && folderDestination(saver.disk, folder);
    },
    async run(write, destination) {
      const prefix = toFolder ? `${await subfolderOf(destinations.written, job)}/` : '';
      const outcome = await unpack(storage, job, prefix, async (entries) => {
        await write(toFolder ? entries : [await zipOf(name, entries)]);
        return toFolder ? `${destination.name}/${prefix}` : (destination.file ?? name);
      });
      await send('archiveSaved', outcome);
    },
  });
}

/** Writes a job's entries. */
async function saveJob(
  context: Context,
  job: Exclude<Group, ArchiveGroup>,
  request: SaveRequest,
): Promise<void> {
  const { storage, destinations } = context;
  const plan = await planOf(context, job, request);
  if (!plan) return;
  const to = plan.needsFolder && destinations.canPickFolder() ? 'folder' : request.to;
  const name = to === 'zip' ? `${safeName(job.name)}.zip` : job.name;
  let folder: Folder | undefined;
  await saveByHand(context, {
    key: rowKey('group', job.id),
    name,
    size: plan.size,
    reads: plan.reads,
    retry: { command: 'save', input: request },
    async pick() {
      if (to === 'downloads') return destinations.downloads;
      if (to !== 'folder') return pickFile(context, name);
      folder = await destinations.pickFolder();
      return folder && folderDestination(context.saver.disk, folder);
    },
    async run(write, { file = name }) {
      const made = plan.entries
        ? { entries: plan.entries }
        : await entriesOf(storage, job, { adjust: request.adjustLinks, folder });
      const zip = to === 'zip' ? await zipOf(name, made.entries) : undefined;
      const kept = await write(zip ? [plan.isPartial ? { ...zip, holds: [] } : zip] : made.entries);
      await plan.conclude?.(made, kept, folder ? `${folder.name}/` : file);
    },
  });
}

/** A collection's finished files go to the folder now, and the others as they finish. */
async function keepInFolder(context: Context, finished: Finished, { id }: Group): Promise<void> {
  if (!(await context.saver.folders.choose(id))) return;
  const downloads = (await filesIn(context.storage, id)).map(({ download }) => download);
  finished.enqueue(downloads.filter(isWhole));
  const files = downloads.filter(isFreed).length;
  if (files > 0) context.emit({ kind: 'notice', notice: { kind: 'saved-before', files } });
}
