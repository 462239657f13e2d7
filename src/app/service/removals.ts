import type { Performers } from '../../model/command';
import type { FileSpec } from '../../model/download';
import { keyOf } from '../../model/link';
import type { RowCommands } from '../../jobs/dispatch';
import { orphansOf, UNDO_MS, type Removal, type RemovalCommands } from '../../model/removal';
import { isUnderWay } from '../../model/status';
import { Mutex, type Clock } from '../../lib/waiting';
import type { Storage } from '../../storage/storage';
import { downloadsOf } from '../../storage/records';

const CHECK_EVERY_MS = 1000;

type Rows = Pick<Removal, 'keys' | 'groups'>;

export interface Removals {
  commands: Performers<RemovalCommands>;
  /** Ends the removals that hold any of these files or groups: what is added again must not join what is about to go. */
  makeWayFor(files: FileSpec[], groups?: string[]): Promise<void>;
  /** Starts ending those that are due. */
  run(): void;
  stop(): void;
}

/** The removals that can be undone. They are stored, so they outlast a reload and show in every tab. */
export async function createRemovals(
  { clock, storage }: { clock: Clock; storage: Storage },
  dispatch: RowCommands,
  onChange: (removals: Removal[]) => void,
): Promise<Removals> {
  const mutex = new Mutex();
  let pending = await storage.removals();
  let cancelTimer: (() => void) | undefined;
  let isStopped = false;

  async function storageIsFull(): Promise<boolean> {
    const groups = await storage.groups();
    const downloads = await storage.downloadsIn(['blocked', 'waiting']);
    return [...groups, ...downloads].some(({ status }) => status.problem?.kind === 'storage-full');
  }

  /** Returns what it paused. A file that another row or group still needs goes on. */
  async function pause(rows: Rows): Promise<Rows> {
    const orphans = orphansOf(await downloadsOf(storage, rows), [...pending, rows]);
    const keys = orphans.filter(({ status }) => isUnderWay(status)).map(({ key }) => key);
    const groups = (await storage.groups())
      .filter(
        ({ id, kind, status }) => rows.groups.includes(id) && kind === 'site' && status.state !== 'paused',
      )
      .map(({ id }) => id);
    await dispatch.pause({ targets: { keys, groups } });
    return { keys, groups };
  }

  async function forget({ id }: Removal): Promise<void> {
    await storage.deleteRemoval(id);
    onChange((pending = pending.filter((other) => other.id !== id)));
  }

  function finish(chosen: (removal: Removal) => boolean): Promise<void> {
    return mutex.run(async () => {
      for (const removal of pending.filter(chosen)) {
        await dispatch.remove({ targets: removal });
        await forget(removal);
      }
    });
  }

  function watch(): void {
    // One that fails stays pending, and is tried at the next check.
    if (pending.length > 0 && !isStopped)
      cancelTimer ??= clock.after(CHECK_EVERY_MS, () => void finishDue().catch(() => undefined));
  }

  async function finishDue(): Promise<void> {
    try {
      const full = await storageIsFull();
      await finish(({ at }) => full || Math.abs(clock.date() - at) >= UNDO_MS);
    } finally {
      cancelTimer = undefined;
      watch();
    }
  }

  async function makeWayFor(files: FileSpec[], groups: string[] = []): Promise<void> {
    if (pending.length === 0) return;
    const addresses = new Set(files.flatMap(({ url }) => (URL.canParse(url) ? keyOf(url) : [])));
    for (const removal of pending) {
      const isInTheWay =
        removal.groups.some((id) => groups.includes(id)) ||
        (await downloadsOf(storage, removal)).some(({ key }) => addresses.has(keyOf(key)));
      if (isInTheWay) await finish(({ id }) => id === removal.id);
    }
  }

  const commands: Removals['commands'] = {
    removeSoon: (rows) =>
      mutex.run(async () => {
        if (await storageIsFull()) return dispatch.remove({ targets: rows });
        try {
          const removal = {
            ...rows,
            paused: await pause(rows),
            id: `${clock.date()}-${clock.random()}`,
            at: clock.date(),
          };
          await storage.putRemoval(removal);
          onChange((pending = [...pending, removal]));
          watch();
        } catch {
          // A store too full to take the record can still delete.
          await dispatch.remove({ targets: rows });
        }
      }),

    undoRemovals: ({ ids }) =>
      mutex.run(async () => {
        for (const removal of pending.filter(({ id }) => ids.includes(id))) {
          await forget(removal);
          await dispatch.resume({ targets: removal.paused, only: 'paused' });
        }
      }),

    finishRemovals: ({ ids }) => finish(({ id }) => ids.includes(id)),
  };

  return {
    commands,
    makeWayFor,
    run: watch,
    stop() {
      isStopped = true;
      cancelTimer?.();
    },
  };
}
