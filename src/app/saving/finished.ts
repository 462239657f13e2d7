import { segmentsOf } from '../../formats/files/paths';
import type { Watch } from '../../lib/content';
import type { News } from '../../model/command';
import { isWhole, storedBytes, type Download } from '../../model/download';
import { stateOfGroup, type Group } from '../../model/jobs/group';
import { problemOf } from '../../model/problem';
import { rowKey } from '../../model/row';
import { AutoSave, type Place } from '../../save/auto-save';
import { collectionDestination } from '../../save/collection/folder';
import { folderDestination } from '../../save/folder/destination';
import { prefixIn, subfolderOf } from '../../save/folder/subfolder';
import type { Destination } from '../../save/save';
import type { Folder } from '../../storage/folder';
import type { Context } from '../family';
import { mendsItself, takeFailure, tellFailure } from './failure';
import { finishUpdate } from './update';

type Work = (watch: Watch) => Promise<void>;

const RETRY = { command: 'saveFinished', input: {} } as const;
const keyOf = ({ key }: Pick<Download, 'key'>): string => rowKey('download', key);
const jobKeyOf = ({ groups }: Download): string => rowKey('group', groups[0] ?? '');

/** Saves finished files to the remembered folders, without being asked each time. */
export class Finished {
  private readonly autoSave: AutoSave;
  /** Jobs and paths whose file the user has agreed to replace. Each holds for one replacement. */
  private readonly agreed = new Set<string>();

  constructor(private readonly context: Context) {
    const { storage, locks, clock, send } = context;
    this.autoSave = new AutoSave({
      storage,
      locks,
      clock,
      saved: (input) => send('saved', input),
      placeOf: (job) => this.placeOf(job),
      around: (download, work) => this.around(download, work),
      aroundJob: (job, work) => this.aroundJob(job, work),
      archiveSaved: (input) => send('archiveSaved', input),
      archiveFailed: (job, error) => this.archiveFailed(job, error),
      failed: (download, error) => this.failed(download, error),
    });
    context.subscribe((event) => event.kind === 'news' && this.hear(event.news));
  }

  /** Resolves when nothing is left to save, and never rejects. */
  enqueue(downloads: readonly Download[]): Promise<void> {
    return this.autoSave.enqueue(downloads).catch((error: unknown) => this.tellProblem(error));
  }

  /** Takes up every finished file and every update that was cut short, as when a folder has been chosen or allowed. */
  async takeUp(): Promise<void> {
    const { saver, storage, list } = this.context;
    saver.saves.held.clear();
    saver.stuck = false;
    saver.inTheWay.clear();
    saver.tell();
    this.finishUpdates(list.groups.values());
    this.unpack(list.groups.values());
    const agreed = [...this.agreed];
    // The user agreed to replace the files as they are now, so what this round leaves unused does not hold later.
    void this.enqueue(await storage.downloadsIn(['complete'])).then(() =>
      agreed.forEach((one) => this.agreed.delete(one)),
    );
  }

  replaceInTheWay(job: string): Promise<void> {
    for (const path of this.context.saver.inTheWay.get(job) ?? []) this.agreed.add(`${job} ${path}`);
    return this.takeUp();
  }

  private hear({ downloads, removed, groups, removedGroups, removals }: News): void {
    const { saver, list } = this.context;
    for (const key of removed) saver.saves.held.delete(keyOf({ key }));
    for (const id of removedGroups) saver.saves.held.delete(rowKey('group', id));
    if (saver.folders.all.length === 0) return;
    // A file that another row has saved may since have joined a collection, whose folder lacks it.
    const lacksCopy = (download: Download): boolean =>
      isWhole(download) &&
      download.groups.some(
        (id) =>
          list.groups.get(id)?.kind === 'collection' &&
          saver.folders.of(id)?.granted &&
          !download.savedAs?.some(({ group }) => group === id),
      );
    const due = downloads.filter((download) => download.status.state === 'complete' || lacksCopy(download));
    if (due.length > 0) void this.enqueue(due);
    // An Undo may have brought a job back.
    this.finishUpdates(removals ? list.groups.values() : groups);
    this.unpack(groups);
  }

  private unpack(jobs: Iterable<Group>): void {
    this.autoSave.unpack(jobs).catch((error: unknown) => this.tellProblem(error));
  }

  private tellProblem(error: unknown): void {
    this.context.emit({ kind: 'notice', notice: { kind: 'problem', problem: problemOf(error) } });
  }

  private finishUpdates(jobs: Iterable<Group>): void {
    const { context } = this;
    for (const job of jobs) {
      if (job.kind !== 'collection' || stateOfGroup(job) !== 'saved') continue;
      finishUpdate(context, job).catch(async (error: unknown) => {
        const row = { key: rowKey('group', job.id), name: `The update of ${job.name}`, retry: RETRY };
        tellFailure(context, row, await takeFailure(context, error));
      });
    }
  }

  private async placeOf(job?: Group): Promise<Place | undefined> {
    const { saver, destinations } = this.context;
    const remembered = saver.folders.of(job?.id);
    if (!remembered?.granted) return undefined;
    if (job?.kind !== 'collection') {
      const prefix = job?.kind === 'archive' ? `${await subfolderOf(destinations.written, job)}/` : '';
      return { destination: this.tellingOfNewNames(remembered.folder), prefix };
    }
    return {
      destination: this.notingWhatIsInTheWay(remembered.folder, job.id),
      prefix: await prefixIn(destinations.written, remembered, job),
    };
  }

  private async around(download: Download, work: Work): Promise<void> {
    const { saves, folders } = this.context.saver;
    const key = keyOf(download);
    if (saves.held.has(key)) return;
    if (!download.listed) return saves.beside(jobKeyOf(download), work);
    // Locked until it is recorded as saved, so that a save by hand cannot come between.
    if (folders.of()?.granted || download.groups.length > 0)
      await saves.alone(key, async () => saves.held.has(key) || saves.show(key, storedBytes(download), work));
  }

  private async aroundJob(job: Group, work: Work): Promise<void> {
    const { id, tally } = job;
    const { saves, folders } = this.context.saver;
    const key = rowKey('group', id);
    if (!folders.of(id)?.granted || saves.held.has(key)) return;
    await saves.run(key, job.kind === 'archive' ? job.size : tally.stored, (watch) =>
      work(watch).catch((error) => (watch.signal.aborted ? undefined : Promise.reject(error))),
    );
  }

  private failed(download: Download, error: unknown): Promise<void> {
    const { name, listed, groups } = download;
    const held = keyOf(download);
    return this.holdFor(error, { held, key: listed ? held : jobKeyOf(download), name, groups });
  }

  private archiveFailed({ id, name }: Group, error: unknown): Promise<void> {
    const key = rowKey('group', id);
    return this.holdFor(error, { held: key, key, name, groups: [id] });
  }

  /** `held` is not saved again unasked, and the row `key` says why. */
  private async holdFor(
    error: unknown,
    { held, key, name, groups }: { held: string; key: string; name: string; groups: readonly string[] },
  ): Promise<void> {
    const { context } = this;
    const { saver } = context;
    const wasCancelled = saver.saves.held.has(held);
    if (wasCancelled) return;
    const cause = await takeFailure(context, error);
    if (cause.failure === 'overtaken') return;
    // A lapsed permission shows by itself, and allowing it takes the file up again.
    if (cause.failure === 'not-allowed' && (await saver.folders.lapsed([undefined, ...groups]))) return;
    if (!mendsItself(cause)) {
      saver.saves.held.add(held);
      saver.stuck = true;
      saver.tell();
    }
    tellFailure(context, { key, name, retry: RETRY }, cause);
  }

  private notingWhatIsInTheWay(root: Folder, job: string): Destination {
    const { saver } = this.context;
    const folder = collectionDestination(this.context.saver.disk, root, job, (path) =>
      this.agreed.delete(`${job} ${path}`),
    );
    return {
      ...folder,
      async write(entry, watch) {
        const given = await folder.write(entry, watch);
        const known = saver.inTheWay.get(job) ?? [];
        if (given === undefined && !known.includes(entry.path)) {
          saver.inTheWay.set(job, [...known, entry.path]);
          saver.tell();
        }
        return given;
      },
    };
  }

  private tellingOfNewNames(root: Folder): Destination {
    const { emit } = this.context;
    const folder = folderDestination(this.context.saver.disk, root);
    return {
      ...folder,
      async write(entry, watch) {
        const given = await folder.write(entry, watch);
        if (given !== undefined && given !== segmentsOf(entry.path).join('/'))
          emit({ kind: 'notice', notice: { kind: 'saved-renamed', path: entry.path, given } });
        return given;
      },
    };
  }
}
