import type { Download } from '../../model/download';
import type { LogEntry } from '../../model/live';
import { ProblemError } from '../../model/problem';
import type { Settings } from '../../model/settings';
import { rememberingOnlyChunk } from '../verify/only-chunk';
import type { Batch, Clock, Store, Write } from '../ports';
import { Queue } from './queue';
import { StoredDownload, type Changes, type ChunkChanges } from '../verify/stored-download';
import { Mutex } from '../../model/waiting';

/** Hears of every change, for the tabs. */
export interface Listener {
  changed(download: Download): void;
  removed(urls: string[], groups: string[]): void;
  settingsChanged(settings: Settings): void;
  /** The engine has got work, or has none left. */
  busy(busy: boolean): void;
}

export interface Job {
  stored: StoredDownload;
  done: Promise<unknown>;
  abort(): void;
  /** A command's job, which another command's job waits for instead of ending it. */
  isTask: boolean;
}

const INTERRUPTED = new ProblemError({
  kind: 'unusable-entry',
  detail: 'The download was paused or changed while this was being checked. Nothing was lost; try again.',
});

export type DownloadEdit = (download: Download) => (Changes & { chunks?: ChunkChanges }) | undefined;

/** Who may change a download: one job at a time, or else one command at a time. */
export class Jobs {
  readonly queue = new Queue();
  readonly running = new Map<string, Job>();
  /** Called when a job or a command has ended. */
  onFree = (): void => undefined;
  private readonly mutex = new Mutex();
  private commands = 0;
  private closed = false;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly listener: Listener,
  ) {}

  /** No job may start: a command is between reading records and writing them. */
  get locked(): boolean {
    return this.commands > 0;
  }

  command<T>(work: () => Promise<T>): Promise<T> {
    this.commands++;
    const inTurn = (): Promise<T> =>
      this.closed ? Promise.reject(new Error('The engine has stopped')) : work();
    return this.mutex.run(inTurn).finally(() => {
      this.commands--;
      this.onFree();
    });
  }

  /** Ends every job and refuses every later command, since another engine may write from then on. */
  close(): Promise<void> {
    return this.mutex.run(() => {
      this.closed = true;
      return this.stop([...this.running.keys()]);
    });
  }

  async current(urls: readonly string[]): Promise<(Download | undefined)[]> {
    const known = (url: string): Download | undefined =>
      this.running.get(url)?.stored.download ?? this.queue.get(url);
    const held = urls.map(known);
    const unknown = urls.filter((_, index) => !held[index]);
    const stored = (unknown.length ? await this.store.downloads(unknown) : []).values();
    return held.map((download) => download ?? stored.next().value);
  }

  /** Inside a command, for downloads that no job holds. */
  async commit(batch: Batch): Promise<void> {
    await this.store.commit(batch);
    for (const { download } of batch.writes ?? []) this.publish(download);
    for (const url of batch.remove ?? []) this.queue.delete(url);
    if (batch.remove || batch.removeGroups)
      this.listener.removed(batch.remove ?? [], batch.removeGroups ?? []);
    if (batch.settings) this.listener.settingsChanged(batch.settings);
  }

  /** Inside a command: ends the downloads' jobs, then changes them all in one transaction. */
  async edit(urls: readonly string[], edit: DownloadEdit, also?: Batch): Promise<void> {
    await this.stop(urls);
    const writes = (await this.current(urls)).flatMap((download): Write[] => {
      const { chunks, ...changes } = (download && edit(download)) ?? {};
      return download && Object.keys(changes).length
        ? [{ download: { ...download, ...changes }, ...chunks }]
        : [];
    });
    if (writes.length || also) await this.commit({ ...also, writes: [...writes, ...(also?.writes ?? [])] });
  }

  /** Like `edit`, for changes that a running job can live with: a file without ranges would start from zero. */
  async amend(urls: readonly string[], edit: DownloadEdit, also?: Batch): Promise<void> {
    const idle: string[] = [];
    for (const url of urls) {
      const stored = this.running.get(url)?.stored;
      const applied = await stored?.exclusive(async (commit) => {
        const { chunks, ...changes } = edit(stored.download) ?? {};
        if (Object.keys(changes).length) await commit(changes, chunks);
        return true;
      });
      if (!applied) idle.push(url);
    }
    await this.edit(idle, edit, also);
  }

  async stop(urls: readonly string[]): Promise<void> {
    const jobs = urls.flatMap((url) => this.running.get(url) ?? []);
    for (const job of jobs) job.abort();
    await Promise.allSettled(jobs.map(({ done }) => done));
  }

  start<T>(
    download: Download,
    isTask: boolean,
    work: (stored: StoredDownload, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { url } = download;
    const controller = new AbortController();
    const store = rememberingOnlyChunk(this.store);
    const stored = new StoredDownload(download, [], store, this.clock, (changed) => this.publish(changed));
    const done = stored
      .exclusive(async () => void (stored.entries = await this.logOf(download)))
      .then(() => work(stored, controller.signal))
      .finally(async () => {
        await stored.exclusive(async () => void this.running.delete(url));
        this.onFree();
      });
    this.running.set(url, {
      stored,
      done,
      isTask,
      abort: () => controller.abort(isTask ? INTERRUPTED : undefined),
    });
    return done;
  }

  /** Takes the download from the queue for work that may be long, without holding up other commands. */
  async exclusiveTask<T>(
    url: string,
    work: (stored: StoredDownload, signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    for (;;) {
      const turn = await this.command(async () => {
        const job = this.running.get(url);
        if (job?.isTask) return { after: job.done };
        await this.stop([url]);
        const [download] = await this.current([url]);
        return { result: download && this.start(download, true, work) };
      });
      if (!turn.after) return turn.result;
      await turn.after.catch(() => undefined);
    }
  }

  private async logOf({ url, generation, version, elapsedMs }: Download): Promise<LogEntry[]> {
    const neverRan = !generation && !version && !elapsedMs;
    return neverRan ? [] : this.store.log(url).catch(() => []);
  }

  private publish(download: Download): void {
    this.queue.set(download);
    this.listener.changed(download);
  }
}
