import { holdsSameBytes } from '../../engine/read/read';
import type { Waiting } from '../../engine/read/waiting';
import { arrivingEntry } from '../../jobs/entries/arriving-file';
import { idOf } from '../../jobs/entries/entry';
import { RowPaths } from '../../jobs/entries/row-files';
import { UNWATCHED } from '../../lib/content';
import { storedBytes, type Download } from '../../model/download';
import { ChangedError } from '../../model/read-errors';
import { isUnderWay } from '../../model/status';
import { awaitsName, canSaveWhenDone, SAVED_WHEN_DONE_FROM, savesWhenDone } from '../../model/when-done';
import { subfolderOf } from '../../save/folder/subfolder';
import { SaveCancelled, save, type Destination } from '../../save/save';
import type { StorageReader } from '../../storage/storage';
import type { Written } from '../../storage/written';
import type { Context } from '../family';
import { mendsItself, takeFailure } from './failure';

export interface WhenDonePorts {
  storage: StorageReader;
  commands(): Promise<Pick<Context['commands'], 'saved' | 'damaged' | 'saveWhenDone' | 'saveJobWhenDone'>>;
  onChange: Waiting['onChange'];
  /** Takes bytes as they come, and leaves no file when reading throws or the signal aborts. */
  destination: Destination;
  /** Knows each collection's subfolder. Only for a destination that can make folders. */
  written?: Written;
  /** Where the browser's list stands for the download itself, Cancel there pauses it. False if it cannot be paused. */
  pauseOnCancel?(key: string): Promise<boolean>;
  /** Whether a large download is saved so without being asked. */
  isRule(download: Download): boolean;
}

interface Running {
  download: Download;
  stop: AbortController;
  /** The newest record that was heard of. Absent once it is removed. */
  latest?: Download;
}

/** Runs the saves that follow their downloads. The wish is on the record, so they begin again after a crash. */
export class WhenDone {
  private readonly running = new Map<string, Running>();
  /** The rule is tried once for each, so that a save which fails is not begun for ever. */
  private readonly ruled = new Set<string>();
  /** Their save ended because stored bytes were replaced. */
  private readonly rewritten = new Set<string>();
  private isStopped = false;

  constructor(private readonly ports: WhenDonePorts) {}

  changed(download: Download): void {
    const running = this.running.get(download.key);
    if (running) {
      running.latest = download;
      if (!mayGoOn(download) || !holdsSameBytes(download, running.download))
        running.stop.abort(new ChangedError());
    } else if (this.isStopped) return;
    else if (this.mayBegin(download)) void this.run(download);
    else if (this.fallsUnderRule(download)) {
      this.ruled.add(idOf(download));
      // A host that can see its saves succeed makes one for each finished file anyway.
      const unlessFinished = this.ports.destination.confirms;
      const wish = { key: download.key, wish: 'asked', byRule: true, unlessFinished } as const;
      this.ports
        .commands()
        .then(({ saveWhenDone }) => saveWhenDone(wish))
        .catch(console.warn);
    }
  }

  removed(key: string): void {
    this.rewritten.delete(key);
    const running = this.running.get(key);
    if (!running) return;
    running.latest = undefined;
    running.stop.abort(new ChangedError());
  }

  stop(): void {
    this.isStopped = true;
    for (const { stop } of this.running.values()) stop.abort(new ChangedError());
  }

  private mayBegin(download: Download): boolean {
    const { key, status, version, suspect } = download;
    if (!mayGoOn(download)) return false;
    // A repair replaces one chunk after another, and each would end the new save too.
    if (this.rewritten.has(key) && suspect.length > 0) return false;
    // The first reply is about to give its name and length.
    return version !== undefined || (status.state !== 'running' && !awaitsName(download));
  }

  private fallsUnderRule(download: Download): boolean {
    const { given, status, version, total = storedBytes(download) } = download;
    return (
      status.state === 'running' &&
      version !== undefined &&
      total >= SAVED_WHEN_DONE_FROM &&
      !given.saveWhenDone &&
      canSaveWhenDone(download) &&
      !this.ruled.has(idOf(download)) &&
      this.ports.isRule(download)
    );
  }

  private async run(download: Download): Promise<void> {
    const { key } = download;
    const running: Running = { download, stop: new AbortController(), latest: download };
    this.running.set(key, running);
    this.rewritten.delete(key);
    const goesAgain = await this.saveOnce(download, running.stop.signal).catch((error: unknown) => {
      console.warn(error);
      return false;
    });
    // A reader may still be waiting.
    running.stop.abort();
    this.running.delete(key);
    const { latest } = running;
    if (!goesAgain || !latest) return;
    if (latest.rewrites !== download.rewrites) this.rewritten.add(key);
    // An unchanged record would fail in the same way.
    if (latest !== download) this.changed(latest);
  }

  /** True where the wish may still stand. */
  private async saveOnce(download: Download, signal: AbortSignal): Promise<boolean> {
    const { storage, onChange, destination, written } = this.ports;
    const commands = await this.ports.commands();
    try {
      const job = download.listed
        ? undefined
        : (await storage.groups()).find(({ id }) => download.groups.includes(id));
      const [file, ...others] = await new RowPaths(storage).filesOf(download, job ? [job] : []);
      if (!file || others.length > 0) throw new Error('It is not saved as one file of its own');
      const prefix = job && written ? `${await subfolderOf(written, job)}/` : '';
      const entry = { ...arrivingEntry({ storage, onChange, signal }, file), path: prefix + file.path };
      await save({ storage, saved: commands.saved }, [entry], destination, { ...UNWATCHED, signal });
    } catch (error) {
      if (signal.aborted || mendsItself(await takeFailure({ storage, commands }, error))) return true;
      // Without the wish it is saved like any other download, which names the cause if that fails too.
      this.ruled.add(idOf(download));
      // Resuming a paused one is the user's word to save it after all.
      const staysCancelled =
        error instanceof SaveCancelled && !(await this.ports.pauseOnCancel?.(download.key));
      const wish = staysCancelled ? 'cancelled' : undefined;
      await commands.saveWhenDone({ key: download.key, wish });
    }
    return false;
  }
}

/** A save sits out a pause or an outage, but not a problem that needs the user, such as a mismatch or a changed file. */
function mayGoOn(download: Download): boolean {
  const { status } = download;
  return savesWhenDone(download) && (status.state !== 'blocked' || isUnderWay(status));
}
