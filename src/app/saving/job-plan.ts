import type { Entries } from '../../jobs/entries/entry';
import { filesIn } from '../../jobs/entries/row-files';
import { entryOf } from '../../jobs/entries/stored-file';
import type { Site } from '../../jobs/site/export/site';
import { layoutOf } from '../../jobs/video/layout';
import { isWhole, storedBytes, type Download } from '../../model/download';
import type { ArchiveGroup, Group, SiteGroup, VideoGroup } from '../../model/jobs/group';
import { isCurrent } from '../../model/jobs/reap-address';
import { isFinished } from '../../model/status';
import type { Context } from '../family';
import type { SaveRequest } from '../interface/saving';

/** What is settled about a job's save before the user picks a place. */
interface Plan {
  size: number;
  /** As in `SaveTask`. */
  reads?: Download;
  /** Exactly the files that the user agreed to. Otherwise the job's entries are read once a place is picked. */
  entries?: Entries;
  /** It does not count as the job's copy, so that a whole one can follow. */
  isPartial?: boolean;
  /** A picked file gives no right to write another beside it. */
  needsFolder?: boolean;
  /** Runs after the write, which left `kept` files in the way as they were. */
  conclude?(made: { site?: Site; entries: Entries }, kept: number, savedIn: string): Promise<void>;
}

/** Undefined where there is nothing to save, or the user declines to save only a part. */
export function planOf(
  context: Context,
  job: Exclude<Group, ArchiveGroup>,
  request: SaveRequest,
): Promise<Plan | undefined> {
  switch (job.kind) {
    case 'collection':
      return planCollection(context, job);
    case 'site':
      return planSite(context, job, request);
    case 'video':
      return planVideo(context, job);
  }
}

async function planCollection({ storage, ask, emit }: Context, { id }: Group): Promise<Plan | undefined> {
  const all = await filesIn(storage, id);
  const files = all.filter(({ download }) => isWhole(download));
  if (files.length === 0)
    return void emit({ kind: 'notice', notice: { kind: 'nothing-to-save', of: 'collection' } });
  // Files that are saved and freed will never join a later ZIP.
  const isPartial = all.some(({ download }) => !isFinished(download.status.state));
  if (
    files.length < all.length &&
    !(await ask({ kind: 'save-part-of-collection', files: files.length, of: all.length }))
  )
    return undefined;
  return {
    size: files.reduce((sum, { download }) => sum + storedBytes(download), 0),
    reads: files[0]?.download,
    entries: files.map((file) => entryOf(storage, file)),
    isPartial,
  };
}

async function planVideo({ storage }: Context, { id, tally, video }: VideoGroup): Promise<Plan> {
  const [first] = await storage.members(id);
  const [reads] = await storage.downloads(first ? [first.key] : []);
  const files = video.survey ? layoutOf(video.survey).files.length : 1;
  const subtitles = video.tracks.filter(({ kind }) => kind === 'subtitles').length;
  const lost = video.leftOut?.filter(({ reason }) => reason === 'no-subtitles').length ?? 0;
  return { size: tally.stored, reads, needsFolder: files + subtitles - lost > 1 };
}

async function planSite(context: Context, job: SiteGroup, request: SaveRequest): Promise<Plan | undefined> {
  const { send, emit } = context;
  if (!(await isWorthSaving(context, job))) return undefined;
  return {
    size: job.tally.stored,
    async conclude({ site }, kept, savedIn) {
      if (kept > 0) return emit({ kind: 'notice', notice: { kind: 'saved-but-kept', files: kept } });
      const { reap, files, lost, pathOf } = site!;
      if (lost.length === 0 && reap.status.state === 'complete')
        await send('reapSaved', { id: reap.id, run: reap.run, savedIn });
      const start = request.adjustLinks ? pathOf(reap.start) : undefined;
      const needsServer = reap.needsServer ?? false;
      emit({
        kind: 'notice',
        notice: { kind: 'site-saved', earlier: earlierVersions(files), lost, needsServer, start },
      });
    },
  };
}

async function isWorthSaving({ storage, ask, emit }: Context, job: SiteGroup): Promise<boolean> {
  const isDone = isFinished(job.status.state);
  const { new: added, changed, unchanged } = job.crawl.counts;
  // Reading a large site could outlast the click that a picker needs.
  if (isDone && (added || changed || unchanged)) return true;
  const { files } = await (await import('../../jobs/site/export/site')).readSite(storage, job.id);
  if (files.length === 0) emit({ kind: 'notice', notice: { kind: 'nothing-to-save', of: 'site' } });
  if (isDone || files.length === 0) return files.length > 0;
  return ask({ kind: 'save-unfinished-site', files: files.length, earlier: earlierVersions(files) });
}

/** The files that this run has not found to be the site's own, those known to be outdated first. */
function earlierVersions(files: Site['files']): string[] {
  return files
    .filter(({ address }) => !isCurrent(address))
    .sort((a, b) => Number(Boolean(b.address.fetching)) - Number(Boolean(a.address.fetching)))
    .map(({ path }) => path);
}
