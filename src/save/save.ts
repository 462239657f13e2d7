import type { CommandInput } from '../model/command';
import type { Download, SavedCopy } from '../model/download';
import { groupBy } from '../lib/group-by';
import type { StorageReader } from '../storage/storage';
import type { Entries, Entry, RowFile, Watch } from './entry';
import { mayDropBytes } from './may-destroy';

/** Where entries go: a picked file, a folder, or the browser's downloads. */
export interface Destination {
  /** When `write` returns, the file is known to be whole on disk. */
  confirms: boolean;
  /** Of a folder. */
  name?: string;
  /** The name of a picked file. */
  file?: string;
  /** Returns the path that the entry was given, or nothing if it left alone a file that the entry may not replace. */
  write(entry: Entry, watch: Watch): Promise<string | undefined>;
  /** Cleans up after a save that failed. */
  abandon?(): Promise<void>;
}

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
export function copyOf(
  { download, group, path, zipped }: RowFile,
  { name, confirms }: Destination,
  given: string,
): Copy {
  return {
    download,
    group,
    confirmed: confirms,
    ...(zipped ? { in: given, path } : { in: name, path: given }),
  };
}

const AT_ONCE = 8;

/** Writes the entries, and records what they hold as saved. Returns those that were left out for a file in the way. */
export async function save(
  host: SaveHost,
  entries: Entries,
  destination: Destination,
  watch: Watch,
): Promise<Entry[]> {
  const copies: Copy[] = [];
  const inTheWay: Entry[] = [];
  const written = new Set<Entry>();
  const write = async (entry: Entry): Promise<void> => {
    watch.signal.throwIfAborted();
    const given = await destination.write(entry, watch);
    if (given === undefined) return void inTheWay.push(entry);
    written.add(entry);
    for (const file of entry.holds ?? []) copies.push(copyOf(file, destination, given));
  };
  try {
    await forEach(entries, write);
  } catch (error) {
    await recordSaved(host, wholeAmong(copies, entries, written));
    throw error;
  }
  if (inTheWay.length > 0 && (await host.mayReplace?.(inTheWay.map(({ path }) => path))))
    await forEach(inTheWay.splice(0), (entry) => write({ ...entry, replaces: async () => true }));
  await recordSaved(host, copies);
  return inTheWay;
}

/** After a save that ended early: the copies of those downloads that it has written under all their paths. */
function wholeAmong(copies: Copy[], entries: Entries, written: ReadonlySet<Entry>): Copy[] {
  // An entry that is still to come, or that names no download, may be made from any of them.
  if (!Array.isArray(entries)) return [];
  const unwritten = (entries as Entry[]).filter((entry) => !written.has(entry));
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

const withoutDownload = ({ group, in: place, path, confirmed }: Copy): SavedCopy => ({
  group,
  in: place,
  path,
  confirmed,
});

/** Several at once. After a failure no more are begun, and it is thrown once the others have ended. */
async function forEach(entries: Entries, work: (entry: Entry) => Promise<void>): Promise<void> {
  const shared = (async function* () {
    yield* entries;
  })();
  const failures: unknown[] = [];
  const worker = async (): Promise<void> => {
    for await (const entry of shared) await work(entry);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, () => worker().catch((error) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
}
