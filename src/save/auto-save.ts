import { MiB } from '../lib/bytes';
import { isSavable, storedBytes, type Download } from '../model/download';
import { type Group, isVideo, type VideoGroup } from '../model/jobs/group';
import { groupBy } from '../lib/group-by';
import { together } from '../lib/waiting';
import { batchesOf } from '../lib/batches';
import { UNWATCHED, type Watch } from './entry';
import { rowFilesOf } from './places';
import { copyOf, recordSaved, type Copy, type Destination, type SaveHost } from './save';
import { storedEntry } from './stored-file';

/** Where a row's files go. `prefix` is empty, or a subfolder with its `/`. */
export interface Place {
  destination: Destination;
  prefix: string;
}

export interface AutoSaveHost extends SaveHost {
  /** For a group, or without one for single files. Nothing where they must wait. */
  placeOf(group?: Group): Promise<Place | undefined>;
  /** Saves a video whose segments have all passed their checks. */
  saveVideo(group: VideoGroup): Promise<void>;
  failed(download: Download, error: unknown): Promise<void>;
  /** Runs the save of one download, up to its being recorded. It may lock it, show it, or leave it out. */
  around?(download: Download, work: (watch: Watch) => Promise<void>): Promise<void>;
}

/** Small files are written side by side; a large one is freed before the next begins. */
const BATCH = { files: 64, bytes: 16 * MiB };

/** Each record redraws the list, so a file waits this long for the rest of its batch. */
const RECORD_WITHIN_MS = 1000;

/** Saves finished files to their places, in the order of the queue, and has their storage freed. */
export class AutoSave {
  readonly #due = new Map<string, Download>();
  #draining?: Promise<void>;

  constructor(private readonly host: AutoSaveHost) {}

  /** Resolves when nothing is left to save. */
  enqueue(downloads: readonly Download[]): Promise<void> {
    for (const download of downloads) this.#due.set(download.key, download);
    return (this.#draining ??= this.#drain());
  }

  async #drain(): Promise<void> {
    do {
      const due = [...this.#due.values()].sort((a, b) => a.order - b.order || (a.rank ?? 0) - (b.rank ?? 0));
      this.#due.clear();
      // One tab at a time; the next then reads that these files are saved.
      const files = due.filter(({ isPart }) => !isPart);
      for (const batch of batchesOf(files, storedBytes, BATCH))
        await navigator.locks.request('keepbytes-auto-save', () => this.#saveBatch(batch));
      for (const [id, [segment]] of groupBy(
        due.filter(({ isPart }) => isPart),
        ({ groups }) => groups[0],
      ))
        await navigator.locks.request('keepbytes-auto-save', () => this.#saveVideo(id, segment as Download));
    } while (this.#due.size > 0);
    this.#draining = undefined;
  }

  async #saveVideo(id: string | undefined, segment: Download): Promise<void> {
    const { storage, saveVideo, failed } = this.host;
    const group = (await storage.groups()).filter(isVideo).find((other) => other.id === id);
    if (group?.status.state === 'complete' && group.tally.states[segment.status.state] === group.tally.files)
      await saveVideo(group).catch((error) => failed({ ...segment, name: group.name }, error));
  }

  async #saveBatch(batch: Download[]): Promise<void> {
    const { storage, failed, around = (_, work) => work(UNWATCHED) } = this.host;
    const read = together((keys: string[]) => storage.downloads(keys));
    const record = together((copies: Copy[][]) => recordSaved(this.host, copies.flat()));
    const writing = new Set(batch);
    let onWritten: () => void;
    const written = new Promise<void>((resolve) => setTimeout((onWritten = resolve), RECORD_WITHIN_MS));
    const endWriting = (due: Download): void => {
      if (writing.delete(due) && writing.size === 0) onWritten();
    };
    let groups: Promise<Group[]> | undefined;
    const saveOne = async (due: Download, watch: Watch): Promise<void> => {
      const download = await read(due.key);
      if (download?.status.state !== due.status.state || !isSavable(download)) return;
      const its = (await (groups ??= storage.groups())).filter(({ id }) => download.groups.includes(id));
      const copies: Copy[] = [];
      for (const file of await rowFilesOf(storage, download, its)) {
        const place = await this.host.placeOf(its.find(({ id }) => id === file.group));
        if (!place) continue;
        const given = await place.destination.write(
          storedEntry(storage, download, place.prefix + file.path),
          watch,
        );
        // A file is in the way. The download waits, with its bytes, until the user has decided.
        if (given === undefined) return;
        copies.push(copyOf(file, place.destination, given));
      }
      endWriting(due);
      if (copies.length > 0) await written.then(() => record(copies));
    };
    await Promise.all(
      batch.map((due) =>
        around(due, (watch) => saveOne(due, watch))
          .finally(() => endWriting(due))
          .catch((error) => failed(due, error)),
      ),
    );
  }
}
