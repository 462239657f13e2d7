import { unusable } from '../../formats/unusable';
import { changed, type Download, type UserChanges } from '../../model/download';
import type { LogEntry } from '../../model/live';
import { Mutex, type Clock } from '../../lib/waiting';
import type { Batch, Write } from '../../storage/batch';
import type { Listener } from '../ports';
import type { Store } from '../../storage/storage';
import { rememberingOnlyChunk } from '../stored/chunk-cache';
import { StoredDownload, type ChunkChanges } from '../stored/stored-download';
import { Queue } from './queue';

export interface Task {
  stored: StoredDownload;
  done: Promise<unknown>;
  abort(): void;
  /** It is work for a command. Such work ends a transfer, but waits for other such work. */
  isExclusive: boolean;
}

const INTERRUPTED = unusable(
  'The download was paused or changed while this was being checked. Nothing was lost; try again.',
);

export type DownloadEdit = (download: Download) => (UserChanges & { chunks?: ChunkChanges }) | undefined;

/** What a command may do while it has its turn. */
export interface Editor {
  /** For downloads that no task holds. */
  commit(batch: Batch): Promise<void>;
  stop(keys: readonly string[]): Promise<void>;
  /** Ends the downloads' tasks, then changes them all in one transaction. */
  edit(keys: readonly string[], edit: DownloadEdit, also?: Batch): Promise<void>;
  /** Like `edit`, but leaves tasks running: ending one would make a file without ranges start from zero. */
  amend(keys: readonly string[], edit: DownloadEdit, also?: Batch): Promise<void>;
}

type TaskBody<T> = (stored: StoredDownload, signal: AbortSignal) => Promise<T>;

/** Who may change a download: one task at a time, or else one command at a time. */
export class Tasks {
  readonly queue: Queue;
  private readonly tasks = new Map<string, Task>();
  private readonly mutex = new Mutex();
  private commands = 0;
  private closed = false;
  private readonly editor: Editor = {
    commit: (batch) => this.commit(batch),
    stop: (keys) => this.stop(keys),
    edit: (keys, edit, also) => this.edit(keys, edit, also),
    amend: (keys, edit, also) => this.amend(keys, edit, also),
  };

  /** `onFree` is called when a command has ended, and `onTaskEnd` when a task has. */
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly listener: Listener,
    private readonly onFree: () => void,
    private readonly onTaskEnd: () => void,
  ) {
    this.queue = new Queue(clock);
  }

  get running(): ReadonlyMap<string, Task> {
    return this.tasks;
  }

  /** No task may start: a command is between reading records and writing them. */
  get locked(): boolean {
    return this.commands > 0;
  }

  command<T>(work: (editor: Editor) => Promise<T>): Promise<T> {
    this.commands++;
    const inTurn = (): Promise<T> =>
      this.closed ? Promise.reject(new Error('The engine has stopped')) : work(this.editor);
    return this.mutex.run(inTurn).finally(() => {
      this.commands--;
      this.onFree();
    });
  }

  /** Ends every task and refuses every later command, since another engine may write from then on. */
  close(): Promise<void> {
    return this.mutex.run(() => {
      this.closed = true;
      return this.stop([...this.tasks.keys()]);
    });
  }

  async current(keys: readonly string[]): Promise<(Download | undefined)[]> {
    const held = keys.map((key) => this.tasks.get(key)?.stored.download ?? this.queue.get(key));
    const unknown = keys.filter((_, index) => !held[index]);
    const stored = (unknown.length ? await this.store.downloads(unknown) : []).values();
    return held.map((download) => download ?? stored.next().value);
  }

  start<T>(download: Download, work: TaskBody<T>, isExclusive = false): Promise<T> {
    const { key } = download;
    const controller = new AbortController();
    const store = rememberingOnlyChunk(this.store);
    const stored = new StoredDownload(download, store, this.clock, (changed) => this.publish(changed));
    const done = stored
      .loadLog(this.logOf(download))
      .then(() => work(stored, controller.signal))
      .finally(async () => {
        await stored.exclusive(async () => void this.tasks.delete(key));
        this.onTaskEnd();
      });
    this.tasks.set(key, {
      stored,
      done,
      isExclusive,
      abort: () => controller.abort(isExclusive ? INTERRUPTED : undefined),
    });
    return done;
  }

  /** Takes the download from the queue for work that may be long, without holding up other commands. */
  async exclusiveTask<T>(key: string, work: TaskBody<T>): Promise<T | undefined> {
    for (;;) {
      const turn = await this.command(async () => {
        const task = this.tasks.get(key);
        if (task?.isExclusive) return { after: task.done };
        await this.stop([key]);
        const [download] = await this.current([key]);
        return { result: download && this.start(download, work, true) };
      });
      if (!turn.after) return turn.result;
      await turn.after.catch(() => undefined);
    }
  }

  private async commit(batch: Batch): Promise<void> {
    await this.store.commit(batch);
    for (const { download } of batch.writes ?? []) this.publish(download);
    for (const key of batch.remove ?? []) this.queue.delete(key);
    if (batch.remove || batch.removeGroups)
      this.listener.removed(batch.remove ?? [], batch.removeGroups ?? []);
    if (batch.settings) this.listener.settingsChanged(batch.settings);
  }

  private async edit(keys: readonly string[], edit: DownloadEdit, also?: Batch): Promise<void> {
    await this.stop(keys);
    const writes = (await this.current(keys)).flatMap((download): Write[] => {
      const { chunks, ...changes } = (download && edit(download)) ?? {};
      return download && Object.keys(changes).length
        ? [{ download: changed(download, changes), ...chunks }]
        : [];
    });
    if (writes.length || also) await this.commit({ ...also, writes: [...writes, ...(also?.writes ?? [])] });
  }

  private async amend(keys: readonly string[], edit: DownloadEdit, also?: Batch): Promise<void> {
    const running = new Map(
      keys.flatMap((key) => (this.tasks.has(key) ? [[key, this.tasks.get(key)!]] : [])),
    );
    const idle = keys.filter((key) => !running.has(key));
    // With `also`, all is one transaction, and each running download stays locked until that has ended.
    const gather = ([task, ...rest]: Task[], batch?: Batch): Promise<void> =>
      task?.stored.exclusive(({ download, commit }) => {
        const { chunks, ...changes } = edit(download) ?? {};
        if (Object.keys(changes).length === 0) return gather(rest, batch);
        if (!also) return commit(changes, chunks).then(() => gather(rest));
        return commit(changes, chunks, (write) =>
          gather(rest, { ...batch, writes: [...(batch?.writes ?? []), write] }),
        );
      }) ?? this.edit(idle, edit, batch);
    await gather([...running.values()], also);
  }

  private async stop(keys: readonly string[]): Promise<void> {
    const tasks = keys.flatMap((key) => this.tasks.get(key) ?? []);
    for (const task of tasks) task.abort();
    await Promise.allSettled(tasks.map(({ done }) => done));
  }

  private async logOf({ key, generation, version, elapsedMs }: Download): Promise<LogEntry[]> {
    const neverRan = !generation && !version && !elapsedMs;
    return neverRan ? [] : this.store.log(key).catch(() => []);
  }

  private publish(download: Download): void {
    this.queue.set(download);
    this.listener.changed(download);
  }
}
