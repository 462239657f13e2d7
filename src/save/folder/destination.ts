import { safePath, segmentsOf } from '../../formats/files/paths';
import type { Entry } from '../../jobs/entries/entry';
import { compare, type Watch } from '../../lib/content';
import {
  FolderError,
  isFailure,
  orThrow,
  stateOf,
  type FileState,
  type Folder,
  type OpenFile,
} from '../../storage/folder';
import type { WrittenFile } from '../../storage/written';
import { isAsSeen, mayDestroyFile } from '../may-destroy';
import type { Destination } from '../save';
import { note, placeOf, recordsAt, withFileLocked, type Disk } from './disk';
import { underSomeName } from './some-name';

/** Thousands of files may share a name. Past the first few, the search for a free number goes on where it ended. */
const ALWAYS_COMPARED = 8;

/**
 * A file with the same content is left as the copy. Other content keeps its place unless `mayDestroyFile` says
 * otherwise, and the entry gets a numbered name, or is left out if it needs its exact path.
 */
export function folderDestination(disk: Disk, folder: Folder): Destination {
  return {
    confirms: true,
    name: folder.name,
    folder: folder.id,
    async write(entry, watch) {
      const segments = segmentsOf(entry.path);
      const name = segments.pop() ?? '';
      const prefix = await makeFolders(folder, segments, watch.signal);
      const place = placeOf(folder, prefix + name);
      const { path } = await underSomeName(name, watch.signal, async (tried, number) => {
        if (number > ALWAYS_COMPARED && number < (disk.lastNumbers.get(place) ?? 0)) return undefined;
        const path = prefix + tried;
        if (!(await withFileLocked(disk.locks, folder, path, () => saveAt(disk, folder, path, entry, watch))))
          return entry.exact ? { path: undefined } : undefined;
        if (number > ALWAYS_COMPARED) disk.lastNumbers.set(place, number);
        return { path };
      });
      return path;
    },
  };
}

/** Returns the path that the innermost was given, with its `/`. */
async function makeFolders(folder: Folder, names: string[], signal: AbortSignal): Promise<string> {
  let prefix = '';
  for (const name of names) {
    const parent = prefix;
    prefix = await underSomeName(name, signal, async (tried) => {
      orThrow(await folder.makeFolder(parent + tried));
      return `${parent}${tried}/`;
    });
  }
  return prefix;
}

/** False when a file that must stay has the path. */
async function saveAt(
  { written }: Disk,
  folder: Folder,
  path: string,
  entry: Entry,
  watch: Watch,
): Promise<boolean> {
  const found = await folder.read(path);
  const existing = isFailure(found) && found.failure === 'absent' ? undefined : orThrow(found);
  const records = existing ? await recordsAt(written, folder, path) : [];
  const [job, wanted] = [entry.job, safePath(entry.path)];
  const blank: WrittenFile = { folder: folder.id, path, job, ...(wanted !== path && { wanted }) };
  const before = records.find((one) => one.folder === folder.id && one.path === path && one.job === job);

  /** Only a job replaces or deletes its files later, so only a job's are kept on record. */
  async function conclude(file: FileState | undefined, own: boolean): Promise<true> {
    for (const other of records)
      if (other.begun && other !== before) await note(written, { ...other, begun: false });
    await note(written, { ...blank, own, seen: job === undefined ? undefined : file && stateOf(file) });
    return true;
  }

  const isLeftover = existing !== undefined && mayDestroyFile(existing, records, { kind: 'cut-short' });
  if (existing && !isLeftover) {
    const isSame =
      existing.size === (entry.size ?? existing.size) && (await compare(entry, existing, watch)) === 'same';
    const isOwn = (one: WrittenFile): boolean =>
      Boolean(one.begun || (one.job === job && one.own && isAsSeen(existing, one)));
    if (isSame) {
      // A file that is the copy of two rows is neither's to replace or delete.
      const owners = records.filter((one) => one.job !== job && one.own && isAsSeen(existing, one));
      await conclude(existing, owners.length === 0 && records.some(isOwn));
      for (const owner of owners) await note(written, { ...owner, own: false, begun: false });
      return true;
    }
    if (!entry.exact || !(await mayReplace(existing, records, entry))) return false;
  }

  const begun = { ...(before ?? blank), begun: true };
  await note(written, begun);
  try {
    const failure = await folder.write(path, entry, watch);
    if (failure) throw new FolderError(failure);
  } catch (error) {
    // An empty file would pass for the download. While one may be there, its mark lets the next save take its place.
    if ((existing && !isLeftover) || (await removeLeftover(folder, begun)))
      await note(written, { ...begun, begun: false });
    throw error;
  }
  // Another program may have moved it away already.
  const after = job === undefined ? undefined : await folder.stat(path);
  return conclude(isFailure(after) ? undefined : after, true);
}

async function mayReplace(file: OpenFile, records: WrittenFile[], entry: Entry): Promise<boolean> {
  if (entry.agreed?.()) return mayDestroyFile(file, records, { kind: 'agreed' });
  const reason = { kind: 'newer-version', job: entry.job, path: safePath(entry.path) } as const;
  if (mayDestroyFile(file, records, reason)) return true;
  // A file that its bytes show to be an earlier save's is as good as on record.
  const recognized = { path: reason.path, job: entry.job, own: true, seen: stateOf(file) };
  return mayDestroyFile(file, (await entry.recognizes?.(file)) ? [recognized] : [], reason);
}

/** Whether nothing is left of a write that failed. */
async function removeLeftover(folder: Folder, record: WrittenFile): Promise<boolean> {
  const file = await folder.stat(record.path);
  if (isFailure(file)) return ['absent', 'refused-name'].includes(file.failure);
  return !mayDestroyFile(file, [record], { kind: 'cut-short' }) || !(await folder.remove(record.path));
}
