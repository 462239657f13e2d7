import type { CommandInput } from '../model/command';
import { isWhole, type Download, type SavedCopy } from '../model/download';
import { groupBy } from '../lib/group-by';
import type { StorageReader } from '../storage/storage';
import type { Entries, Entry, RowFile } from '../jobs/entries/entry';
import type { Watch } from '../lib/content';
import { mayDropBytes } from './may-destroy';
import type { Folder } from '../storage/folder';

/** Where entries go: a picked file, a folder, or the browser's downloads. */
export interface Destination {
  /** When `write` returns, the file is known to be whole on disk. */
  confirms: boolean;
  /** Of a folder. */
  name?: string;
  /** A folder's id. */
  folder?: string;
  /** The name of a picked file. */
  file?: string;
  /** Returns the path that the entry was given, or nothing if it left alone a file that the entry may not replace. */
  write(entry: Entry, watch: Watch): Promise<string | undefined>;
  /** Cleans up after a save that failed. */
  abandon?(): Promise<void>;
}

/** The user has cancelled the save where the destination shows it. */
export class SaveCancelled extends Error {}

/** What saving needs of the page or worker that it runs in. */
export interface SaveHost {
  storage: StorageReader;
  /** Carries out the engine's command of that name. */
  saved(input: CommandInput<'saved'>): Promise<void>;
  /** Asks the user about files that are in the way. Without it they are left alone. */
  mayReplace?(paths: string[]): Promise<boolean>;
}

/** A row's file that has been written. */
export interface Copy extends SavedCopy {
  download: Download;
}

/** `given` is what the destination's `write` returned. */
function copyOf(
  { download, group, path, zipped }: RowFile,
  { name, folder, confirms }: Destination,
  given: string,
): Copy {
  return {
    download,
    group,
    confirmed: confirms,
    ...(zipped ? { in: given, path } : { in: name, folder, path: given }),
  };
}

/** A copy from before folders had ids is known by its folder's name alone. */
export function isCopyIn(copy: SavedCopy, { id, name }: Pick<Folder, 'id' | 'name'>): boolean {
  return copy.folder === undefined ? copy.in === name : copy.folder === id;
}

const AT_ONCE = 8;

/**
 * Writes the entries, each to `to` or to where that sends it, and records what they hold as saved. Returns those that
 * were left out for a file in the way. `record` lets many saves share one recording.
 */
export async function save(
  host: SaveHost,
  entries: Entries,
  to: Destination | ((entry: Entry) => Destination),
  watch: Watch,
  record = (copies: Copy[]): Promise<void> => recordSaved(host, copies),
): Promise<Entry[]> {
  const copies: Copy[] = [];
  const inTheWay: Entry[] = [];
  // Only a list tells what is still to come. Any entry of a stream may be made from any download.
  const unwritten = Array.isArray(entries) ? new Set<Entry>(entries) : undefined;
  const write = async (entry: Entry, isAgreed = false): Promise<void> => {
    watch.signal.throwIfAborted();
    const destination = typeof to === 'function' ? to(entry) : to;
    const given = await destination
      .write(isAgreed ? { ...entry, agreed: () => true } : entry, watch)
      .catch((error: unknown) => (entry.isLeftOutFor?.(error) ? null : Promise.reject(error)));
    if (given === null) return;
    if (given === undefined) return void inTheWay.push(entry);
    unwritten?.delete(entry);
    entry.onWritten?.(given);
    for (const file of entry.holds ?? []) copies.push(copyOf(file, destination, given));
  };
  try {
    await forEach(entries, write);
    if (inTheWay.length > 0 && (await host.mayReplace?.(inTheWay.map(({ path }) => path))))
      await forEach(inTheWay.splice(0), (entry) => write(entry, true));
  } catch (error) {
    await record(unwritten ? wholeAmong(copies, [...unwritten]) : []);
    throw error;
  }
  await record(wholeAmong(copies, inTheWay));
  return inTheWay;
}

/** The copies of those downloads that no unwritten entry needs. One that names no download may need any. */
function wholeAmong(copies: Copy[], unwritten: readonly Entry[]): Copy[] {
  if (unwritten.some(({ holds }) => !holds?.length)) return [];
  const needed = new Set(unwritten.flatMap(({ holds = [] }) => holds.map(({ download }) => download.key)));
  return copies.filter(({ download }) => !needed.has(download.key));
}

export async function recordSaved({ storage, saved }: SaveHost, copies: readonly Copy[]): Promise<void> {
  const byKey = groupBy(copies, ({ download }) => download.key);
  // A row may have taken up a download while it was being written.
  const current = await storage.downloads([...byKey.keys()]);
  const outcomes = [...byKey.values()].flatMap((own, index) => {
    const { key, generation } = own[0]!.download;
    return current[index]
      ? {
          key,
          generation,
          copies: own.map(withoutDownload),
          free: mayDropBytes({ kind: 'saved', download: current[index], copies: own }),
        }
      : [];
  });
  for (const free of [true, false]) {
    const files = outcomes.filter((outcome) => outcome.free === free);
    if (files.length > 0) await saved({ files, free });
  }
  storage.releaseChunks?.();
}

/** Frees those of the downloads that a save had left stored for someone who no longer needs them. */
export async function freeSaved({ storage, saved }: SaveHost, keys: string[]): Promise<void> {
  const files = (await storage.downloads(keys))
    .filter((download): download is Download => download?.status.state === 'saved' && isWhole(download))
    .filter((download) => mayDropBytes({ kind: 'saved', download, copies: download.savedAs ?? [] }))
    .map(({ key, generation }) => ({ key, generation }));
  if (files.length > 0) await saved({ files, free: true });
}

const withoutDownload = ({ group, in: place, folder, path, confirmed }: Copy): SavedCopy => ({
  group,
  in: place,
  ...(folder !== undefined && { folder }),
  path,
  confirmed,
});

/** Several at once. After a failure no more are begun, and it is thrown once the others have ended. */
async function forEach(entries: Entries, work: (entry: Entry) => Promise<void>): Promise<void> {
  let running = 0;
  let onEnded = (): void => {};
  const failures: unknown[] = [];
  const untilAtMost = async (count: number): Promise<void> => {
    while (running > count) await new Promise<void>((resolve) => (onEnded = resolve));
  };
  try {
    for await (const entry of entries) {
      if (entry.alone) await untilAtMost(0);
      if (failures.length > 0) break;
      running++;
      void work(entry)
        .catch((error: unknown) => failures.push(error))
        .finally(() => {
          running--;
          onEnded();
        });
      await untilAtMost(entry.alone ? 0 : AT_ONCE - 1);
      if (failures.length > 0) break;
    }
  } finally {
    await untilAtMost(0);
  }
  if (failures.length > 0) throw failures[0];
}
