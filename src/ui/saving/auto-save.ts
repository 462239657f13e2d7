import { MiB } from '../../model/bytes';
import { isSavable, storedBytes, type Download } from '../../model/download';
import { batchesOf } from '../../save/batches';
import { DamagedError, UNWATCHED, type Watch } from '../../save/entry';
import { folderDestination } from '../../save/folder';
import { segmentsOf } from '../../save/paths';
import { rowFilesOf } from '../../save/places';
import { recordSaved, type Copy } from '../../save/save';
import { storedEntry } from '../../save/stored-file';
import { readDownloads, readInStates } from '../../store/reads';
import { send } from '../client/send';
import { database } from '../state/database';
import { library } from '../state/library.svelte';
import { notices } from '../state/notices.svelte';
import { rowKey } from '../state/row';
import { reportSaveFailure, wasOvertaken } from './failure';
import { folders } from './folders.svelte';
import { prefixIn } from './group-paths';
import { saves } from './saves.svelte';

/** Small files are written side by side and reported together; a large one is freed before the next begins. */
const BATCH = { files: 32, bytes: 16 * MiB };
const keyOf = ({ url }: Pick<Download, 'url'>): string => rowKey('download', url);

/** Saves each finished file to its folder, in the order of the queue, and has its storage freed. */
class AutoSave {
  readonly #due = new Map<string, Download>();
  #draining = false;

  constructor() {
    library.onNews(({ downloads, removed }) => {
      for (const url of removed) saves.held.delete(keyOf({ url }));
      if (folders.all.length > 0) this.enqueue(downloads.filter(({ state }) => state === 'complete'));
    });
  }

  /** Takes up every finished file, as when a folder has been chosen or allowed. */
  async sweep(): Promise<void> {
    saves.held.clear();
    folders.stuck = false;
    this.enqueue(await readInStates(database, ['complete']));
  }

  enqueue(downloads: readonly Download[]): void {
    for (const download of downloads) this.#due.set(download.url, download);
    if (!this.#draining) void this.#drain();
  }

  async #drain(): Promise<void> {
    this.#draining = true;
    try {
      while (this.#due.size > 0) {
        const due = [...this.#due.values()].sort(
          (a, b) => a.order - b.order || (a.rank ?? 0) - (b.rank ?? 0),
        );
        this.#due.clear();
        // One tab at a time; the next then reads that these files are saved.
        for (const batch of batchesOf(due, storedBytes, BATCH))
          await navigator.locks.request('keepbytes-auto-save', () => this.#saveBatch(batch));
      }
    } finally {
      this.#draining = false;
    }
  }

  async #saveBatch(batch: Download[]): Promise<void> {
    const rows = batch.filter(({ listed }) => listed);
    const members = batch.filter(({ listed }) => !listed);
    await Promise.all([
      this.#save(members),
      // Locked until it is reported as saved, so that a save by hand cannot come between.
      ...rows.map((download) => saves.alone(keyOf(download), () => this.#save([download]))),
    ]);
  }

  async #save(due: Download[]): Promise<void> {
    try {
      const current = await readDownloads(
        database,
        due.map(({ url }) => url),
      );
      const wanted = current.filter(
        (download, index): download is Download =>
          download !== undefined &&
          download.state === due[index]?.state &&
          isSavable(download) &&
          !saves.held.has(keyOf(download)),
      );
      const copies = await Promise.all(wanted.map((download) => this.#write(download)));
      await recordSaved({ database, saved: (input) => send('saved', input) }, copies.flat());
    } catch (error) {
      for (const download of due) await this.#fail(download, error);
    }
  }

  async #write(download: Download): Promise<Copy[]> {
    const places = (await rowFilesOf(database, download, library.groups)).flatMap((file) => {
      const folder = folders.of(file.group);
      const group = library.groups.get(file.group ?? '');
      if (!folder?.granted) return [];
      return { file, root: folder.handle, path: (group ? prefixIn(folder, group) : '') + file.path };
    });
    if (places.length === 0) return [];
    let cancelled: AbortSignal | undefined;
    const write = async (watch: Watch): Promise<void> => {
      cancelled = watch.signal;
      for (const { root, path } of places) {
        const given = await folderDestination(root).write(storedEntry(database, download, path), watch);
        if (given !== segmentsOf(path).join('/'))
          notices.show({ text: `${download.name} was saved as “${given}”: its name was taken, or refused.` });
      }
    };
    try {
      await (download.listed ? saves.show(keyOf(download), storedBytes(download), write) : write(UNWATCHED));
      return places.map(({ file }) => ({ ...file, confirmed: true }));
    } catch (error) {
      if (cancelled?.aborted) return [];
      // A lapsed permission has its own banner, and allowing it takes the file up again.
      const refused = error instanceof DOMException && /NotAllowed|Security/.test(error.name);
      if (!refused || !(await folders.lapsed(places.map(({ root }) => root))))
        await this.#fail(download, error);
      return [];
    }
  }

  async #fail(download: Download, error: unknown): Promise<void> {
    if (await wasOvertaken(error)) return;
    if (!(error instanceof DamagedError)) {
      saves.held.add(keyOf(download));
      folders.stuck = true;
    }
    await reportSaveFailure(download.name, error, { label: 'Try again', run: () => this.sweep() });
  }
}

export const autoSave = new AutoSave();
