import { MiB } from '../lib/bytes';
import type { CommandInput } from '../model/command';
import { isSavable, storedBytes, type Download } from '../model/download';
import { awaitsUnpacking, type ArchiveGroup, type Group, isVideo } from '../model/jobs/group';
import { savesWhenDone } from '../model/when-done';
import { groupBy } from '../lib/group-by';
import type { Locks } from '../lib/locks';
import { together, type Clock } from '../lib/waiting';
import { batchesOf } from '../lib/batches';
import { UNWATCHED, type Watch } from '../lib/content';
import { RowPaths } from '../jobs/entries/row-files';
import { recordSaved, save, type Copy, type Destination, type SaveHost } from './save';
import { unpack } from './unpack';
import { entryOf } from '../jobs/entries/stored-file';
import { entriesOf } from '../jobs/entries/entries';
import type { Entry } from '../jobs/entries/entry';

/** Where a row's files go. `prefix` is empty, or a subfolder with its `/`. A video brings its own. */
export interface Place {
  destination: Destination;
  prefix: string;
}

export interface AutoSaveHost extends Omit<SaveHost, 'mayReplace'> {
  locks: Locks;
  clock: Clock;
  /** For a group, or without one for single files. Nothing where they must wait. */
  placeOf(group?: Group): Promise<Place | undefined>;
  failed(download: Download, error: unknown): Promise<void>;
  /** Where present, it takes the place of saving a download whose "Save when done" the user cancelled. */
  cancelled?(download: Download): Promise<void>;
  /** Runs the save of one download, up to its being recorded. It may lock it, show it, or leave it out. */
  around?(download: Download, work: (watch: Watch) => Promise<void>): Promise<void>;
  archiveSaved(input: CommandInput<'archiveSaved'>): Promise<void>;
  archiveFailed(job: ArchiveGroup, error: unknown): Promise<void>;
  /** Like `around`, for a job that is saved as a whole. */
  aroundJob?(group: Group, work: (watch: Watch) => Promise<void>): Promise<void>;
}

/** Small files are written side by side; a large one is freed before the next begins. */
const BATCH = { files: 64, bytes: 16 * MiB };

/** Each record redraws the list, so a file waits this long for the rest of its batch. */
const RECORD_WITHIN_MS = 1000;

/** Saves finished files to their places, in the order of the queue, and has their storage freed. */
export class AutoSave {
  readonly #due = new Map<string, Download>();
  readonly #dueArchives = new Set<string>();
  #draining?: Promise<void>;

  readonly #paths: RowPaths;

  constructor(private readonly host: AutoSaveHost) {
    this.#paths = new RowPaths(host.storage);
  }

  /** Resolves when nothing is left to save. */
  enqueue(downloads: readonly Download[]): Promise<void> {
    for (const download of downloads) this.#due.set(download.key, download);
    return (this.#draining ??= this.#drain());
  }

  /** Unpacks those of the jobs that are archives with all their bytes. Resolves when they are saved. */
  async unpack(jobs: Iterable<Group>): Promise<void> {
    const { locks, archiveFailed, aroundJob = (_, work) => work(UNWATCHED) } = this.host;
    for (const job of [...jobs].filter(awaitsUnpacking)) {
      if (this.#dueArchives.has(job.id)) continue;
      this.#dueArchives.add(job.id);
      await locks.request('keepbytes-auto-save', () => {
        this.#dueArchives.delete(job.id);
        return aroundJob(job, (watch) => this.#unpack(job.id, watch)).catch((error) =>
          archiveFailed(job, error),
        );
      });
    }
  }

  async #unpack(id: string, watch: Watch): Promise<void> {
    const { storage, archiveSaved } = this.host;
    // Another save may have come first.
    const job = (await storage.groups()).filter(awaitsUnpacking).find((other) => other.id === id);
    const place = job && (await this.host.placeOf(job));
    if (!place) return;
    const { destination, prefix } = place;
    const outcome = await unpack(storage, job, prefix, async (entries) => {
      await save(this.host, entries, destination, watch);
      return destination.name ? `${destination.name}/${prefix}` : prefix;
    });
    await archiveSaved(outcome);
  }

  async #drain(): Promise<void> {
    do {
      const due = [...this.#due.values()].sort((a, b) => a.order - b.order || (a.rank ?? 0) - (b.rank ?? 0));
      this.#due.clear();
      // One tab at a time; the next then reads that these files are saved.
      const files = due.filter(({ isPart }) => !isPart);
      for (const batch of batchesOf(files, storedBytes, BATCH))
        await this.host.locks.request('keepbytes-auto-save', () => this.#saveBatch(batch));
      for (const [id, [segment]] of groupBy(
        due.filter(({ isPart }) => isPart),
        ({ groups }) => groups[0],
      ))
        await this.host.locks.request('keepbytes-auto-save', () => this.#saveVideo(id, segment as Download));
    } while (this.#due.size > 0);
    this.#draining = undefined;
  }

  async #saveVideo(id: string | undefined, segment: Download): Promise<void> {
    const { storage, failed, aroundJob = (_, work) => work(UNWATCHED) } = this.host;
    const group = (await storage.groups()).filter(isVideo).find((other) => other.id === id);
    const isReady =
      group?.status.state === 'complete' && group.tally.states[segment.status.state] === group.tally.files;
    const place = isReady && !group.saveWhenDone && (await this.host.placeOf(group));
    if (!place) return;
    await aroundJob(group, async (watch) => {
      const { entries } = await entriesOf(storage, group, { prefix: group.video.prefix });
      await save(this.host, entries, place.destination, watch);
    }).catch((error) => failed({ ...segment, name: group.name }, error));
  }

  async #saveBatch(batch: Download[]): Promise<void> {
    const { storage, clock, failed, around = (_, work) => work(UNWATCHED) } = this.host;
    const read = together((keys: string[]) => storage.downloads(keys));
    const record = together((copies: Copy[][]) => recordSaved(this.host, copies.flat()));
    const writing = new Set(batch);
    let onWritten: () => void;
    const written = new Promise<void>((resolve) => (onWritten = resolve));
    const cancel = clock.after(RECORD_WITHIN_MS, () => onWritten());
    const endWriting = (due: Download): void => {
      if (writing.delete(due) && writing.size === 0) onWritten();
    };
    let groups: Promise<Group[]> | undefined;
    const saveOne = async (due: Download, watch: Watch): Promise<void> => {
      const download = await read(due.key);
      if (download?.status.state !== due.status.state || !isSavable(download)) return;
      if (savesWhenDone(download)) return;
      if (download.given.saveWhenDone === 'cancelled' && this.host.cancelled)
        return this.host.cancelled(download);
      const its = (await (groups ??= storage.groups())).filter(({ id }) => download.groups.includes(id));
      const destinations = new Map<Entry, Destination>();
      for (const file of await this.#paths.filesOf(download, its)) {
        const place = await this.host.placeOf(its.find(({ id }) => id === file.group));
        if (place)
          destinations.set({ ...entryOf(storage, file), path: place.prefix + file.path }, place.destination);
      }
      // Where a file is in the way there are no copies: the download waits, with its bytes, until the user has decided.
      await save(
        this.host,
        [...destinations.keys()],
        (entry) => destinations.get(entry)!,
        watch,
        async (copies) => {
          endWriting(due);
          if (copies.length > 0) await written.then(() => record(copies));
        },
      );
    };
    await Promise.all(
      batch.map((due) =>
        around(due, (watch) => saveOne(due, watch))
          .finally(() => endWriting(due))
          .catch((error) => failed(due, error)),
      ),
    );
    cancel();
  }
}
