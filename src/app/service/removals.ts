import type { Performers, ServiceCommands } from '../../model/command';
import type { FileSpec } from '../../model/download';
import { keyOf } from '../../model/link';
import { reapIdsOf } from '../../model/jobs/reap';
import { orphansOf, UNDO_MS, type Removal, type RemovalCommands } from '../../model/removal';
import { isUnderWay } from '../../model/status';
import { Mutex } from '../../lib/waiting';
import type { Storage } from '../../storage/storage';
import { downloadsOf } from '../../storage/records';

const LOOK_EVERY_MS = 1000;

type Inner = Omit<Performers<ServiceCommands>, keyof RemovalCommands>;
type Rows = Pick<Removal, 'keys' | 'groups'>;

/** Adds the removals that can be undone. They are stored, so they outlast a reload and show in every tab. */
export async function withRemovals(
  inner: Inner,
  storage: Storage,
  onChange: (removals: Removal[]) => void,
): Promise<Performers<ServiceCommands>> {
  const mutex = new Mutex();
  let pending = await storage.removals();
  let timer: ReturnType<typeof setTimeout> | undefined;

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
    await inner.pause({ targets: { keys, groups } });
    return { keys, groups };
  }

  async function forget({ id }: Removal): Promise<void> {
    await storage.deleteRemoval(id);
    onChange((pending = pending.filter((other) => other.id !== id)));
  }

  function finish(chosen: (removal: Removal) => boolean): Promise<void> {
    return mutex.run(async () => {
      for (const removal of pending.filter(chosen)) {
        await inner.remove({ targets: removal });
        await forget(removal);
      }
    });
  }

  function watch(): void {
    if (pending.length > 0) timer ??= setTimeout(() => finishDue().catch(console.warn), LOOK_EVERY_MS);
  }

  async function finishDue(): Promise<void> {
    try {
      const full = await storageIsFull();
      await finish(({ at }) => full || Math.abs(Date.now() - at) >= UNDO_MS);
    } finally {
      timer = undefined;
      watch();
    }
  }

  /** What is added again must not join a download that is about to go. */
  async function makeWayFor(files: FileSpec[], group?: string): Promise<void> {
    if (pending.length === 0) return;
    const addresses = new Set(files.flatMap(({ url }) => (URL.canParse(url) ? keyOf(url) : [])));
    for (const removal of pending) {
      const isInTheWay =
        removal.groups.some((id) => id === group) ||
        (await downloadsOf(storage, removal)).some(({ key }) => addresses.has(keyOf(key)));
      if (isInTheWay) await finish(({ id }) => id === removal.id);
    }
  }

  watch();
  return {
    ...inner,
    add: (input) => makeWayFor(input.anew ? [] : input.files).then(() => inner.add(input)),
    addGroup: (input) => makeWayFor(input.files, input.id).then(() => inner.addGroup(input)),
    continueFromFile: (input) => makeWayFor([input.file]).then(() => inner.continueFromFile(input)),
    async reap(input) {
      for (const id of reapIdsOf(keyOf(input.start), input.options)) await makeWayFor([], id);
      return inner.reap(input);
    },

    removeSoon: (rows) =>
      mutex.run(async () => {
        if (await storageIsFull()) return inner.remove({ targets: rows });
        try {
          const removal = { ...rows, paused: await pause(rows), id: crypto.randomUUID(), at: Date.now() };
          await storage.putRemoval(removal);
          onChange((pending = [...pending, removal]));
          watch();
        } catch {
          // A store too full to take the record can still delete.
          await inner.remove({ targets: rows });
        }
      }),

    undoRemovals: ({ ids }) =>
      mutex.run(async () => {
        for (const removal of pending.filter(({ id }) => ids.includes(id))) {
          await forget(removal);
          await inner.resume({ targets: removal.paused, only: 'paused' });
        }
      }),

    finishRemovals: ({ ids }) => finish(({ id }) => ids.includes(id)),
  };
}
