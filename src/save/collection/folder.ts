import { safePath } from '../../formats/files/paths';
import { filesIn, pathsOf } from '../../jobs/entries/row-files';
import { folded } from '../../lib/folded';
import { groupBy } from '../../lib/group-by';
import { checksumOf } from '../../model/download';
import { foldersOf } from '../../model/jobs/listing-changes';
import { ifThere, orThrow, stateOf, type FileState, type Folder } from '../../storage/folder';
import type { StorageReader } from '../../storage/storage';
import type { Picks, WrittenFile } from '../../storage/written';
import { folderDestination } from '../folder/destination';
import { isOfFolder, note, recordsAt, withFileLocked, type Disk } from '../folder/disk';
import { isInFolder } from '../folder/in-folder';
import { isAsSeen, mayDestroyFile } from '../may-destroy';
import type { Destination } from '../save';

type Ports = Pick<Disk, 'written' | 'locks'> & { storage: StorageReader };

/**
 * A folder in which each of a collection's files has exactly its listed path. An earlier version that KeepBytes wrote
 * is replaced; any other file in the way only where `agreed` says so.
 */
export function collectionDestination(
  disk: Disk,
  folder: Folder,
  job: string,
  agreed: (path: string) => boolean,
): Destination {
  const destination = folderDestination(disk, folder);
  return {
    ...destination,
    write: (entry, watch) =>
      destination.write({ agreed: () => agreed(entry.path), ...entry, job, exact: true }, watch),
  };
}

/** What was taken of a collection so far: its row's files, and those that only its folder holds. */
export async function takenOf(
  { storage, written }: Pick<Ports, 'storage' | 'written'>,
  job: string,
): Promise<Picks['files']> {
  const taken = new Map((await written.picks(job)).files.map((file) => [file.path, file]));
  for (const { download, path } of await filesIn(storage, job)) {
    const { key, total, sha256 } = download;
    const checksum =
      checksumOf(download) ?? (sha256 ? { algorithm: 'sha256', hex: sha256, from: 'user' } : undefined);
    taken.set(path, { url: key, path, size: total, checksum });
  }
  return [...taken.values()];
}

/** Gives the size of what the user has under a listed path, in storage or in a folder. */
export async function formerSizes(
  written: Ports['written'],
  job: string,
  taken: Picks['files'],
): Promise<(path: string) => number | undefined> {
  const stored = new Map(taken.map(({ path, size }) => [path, size]));
  // A listing may give no sizes, and its row may be gone. The saved file may lie in the job's own subfolder.
  const records = await written.ofJob(job);
  const saved = new Map<string, number | undefined>();
  for (const top of [/^[^/]*\//, ''])
    for (const { path, wanted = path, seen } of records)
      if (seen) saved.set(wanted.replace(top, ''), seen.size);
  return (path) => stored.get(path) ?? saved.get(safePath(path));
}

/**
 * Dropped files are deleted once an update is saved. But one whose name a new folder needs, or whose folder's name a
 * new file needs, must go first.
 */
export async function makeWay(
  disk: Pick<Disk, 'written' | 'locks'>,
  folder: Folder,
  prefix: string,
  job: string,
  { files, gone }: Picks,
): Promise<void> {
  const newFiles = new Set(files.map(({ path }) => folded(path)));
  const newFolders = new Set([...newFiles].flatMap(above));
  const isInTheWay = (path: string): boolean =>
    newFolders.has(path) || above(path).some((parent) => newFiles.has(parent));
  const confirmed = new Set(
    gone.filter((path) => isInTheWay(folded(path))).map((path) => prefix + safePath(path)),
  );
  for (const path of confirmed) await deleteDropped(disk, folder, path, { job, path, confirmed });
}

/** Outermost first. */
const above = (path: string): string[] =>
  foldersOf(path)
    .map((parent) => parent.slice(0, -1))
    .sort((a, b) => a.length - b.length);

/** Deletes the file if it may go, and the folders that this leaves empty. False if it stays. */
export function deleteDropped(
  { written, locks }: Pick<Disk, 'written' | 'locks'>,
  folder: Folder,
  path: string,
  reason: { job: string; path: string; confirmed: ReadonlySet<string> },
): Promise<boolean> {
  return withFileLocked(locks, folder, path, async () => {
    const file = ifThere(await folder.stat(path));
    const records = await recordsAt(written, folder, path);
    if (!file || !mayDestroyFile(file, records, { kind: 'gone', ...reason })) return false;
    orThrow(await folder.remove(path));
    for (const record of records)
      if (record.folder === folder.id && record.path === path)
        await note(written, { ...record, seen: undefined, begun: false });
    // A folder that holds anything is refused.
    for (const parent of above(path).reverse()) if (parent === '' || (await folder.remove(parent))) break;
    return true;
  });
}

/** Paths, by how the folder differs from the list. */
export interface Differences {
  missing: string[];
  altered: string[];
  extra: string[];
}

/** For a collection that is saved: deletes its own unchanged files that a confirmed update has dropped. */
export async function settleFolder(ports: Ports, folder: Folder, prefix: string, job: string): Promise<void> {
  const picks = await ports.written.picks(job);
  if (picks.gone.length === 0) return;
  const confirmed = new Set(picks.gone.map((path) => prefix + safePath(path)));
  const records = groupBy(
    (await ports.written.ofJob(job)).filter((record) => record.seen && isOfFolder(record, folder)),
    ({ path }) => folded(path),
  );
  for (const extra of (await compareFolder(ports, folder, prefix, job))?.extra ?? []) {
    const path = prefix + extra;
    const alike = records.get(folded(path)) ?? [];
    const standsFor = alike.find((record) => record.path === path)?.wanted ?? path;
    const gone = [standsFor, ...alike.map((record) => record.path)].find((one) => confirmed.has(one));
    if (gone) await deleteDropped(ports, folder, path, { job, path: gone, confirmed });
  }
  await ports.written.putPicks(job, { ...picks, gone: [] });
}

/**
 * Compares a collection's folder with its list, and changes nothing there. A file that had to be hashed is noted, so
 * that it is hashed once. Undefined if it was never saved to a folder. Throws a `FolderError` if this one cannot be read.
 */
export async function compareFolder(
  ports: Ports,
  folder: Folder,
  prefix: string,
  job: string,
): Promise<Differences | undefined> {
  const { written } = ports;
  const everywhere = (await written.ofJob(job)).filter(({ seen }) => seen);
  if (everywhere.length === 0) return undefined;
  const here = groupBy(
    everywhere.filter((record) => isOfFolder(record, folder)),
    ({ path }) => folded(path),
  );
  const taken = await takenOf(ports, job);
  const safePaths = pathsOf(taken.map(({ path }) => ({ key: path, path })));
  const differences: Differences = { missing: [], altered: [], extra: [] };
  const recordsOf = (path: string): WrittenFile[] => here.get(folded(path)) ?? [];
  const standsFor = (path: string): string =>
    recordsOf(path).find((one) => one.path === path)?.wanted ?? path;

  const onDisk = await filesUnder(folder, prefix);
  const bySpelling = groupBy([...onDisk.keys()], (path) => folded(standsFor(path)));
  const unlisted = new Set(onDisk.keys());

  /** Under its own path, one that the folder allowed in its place, or one that the disk takes for the same. */
  async function find(wanted: string): Promise<string | undefined> {
    if (onDisk.has(wanted)) return wanted;
    const alike = bySpelling.get(folded(wanted)) ?? [];
    const renamed = alike.find((path) => standsFor(path) === wanted);
    return renamed ?? (alike.length > 0 && ifThere(await folder.stat(wanted)) ? alike[0] : undefined);
  }

  for (const listed of taken) {
    const wanted = prefix + safePaths.get(listed.path)![0];
    const path = await find(wanted);
    if (path === undefined) {
      differences.missing.push(listed.path);
      continue;
    }
    unlisted.delete(path);
    const seen = onDisk.get(path)!;
    if (recordsOf(path).some((record) => isAsSeen(seen, record))) continue;
    if (await isInFolder(folder, path, listed))
      await note(written, { folder: folder.id, path, job, seen, ...(wanted !== path && { wanted }) });
    else differences.altered.push(listed.path);
  }
  return { ...differences, extra: [...unlisted].map((path) => path.slice(prefix.length)) };
}

/** `prefix` is empty, or a subfolder with its `/`. */
async function filesUnder(
  folder: Folder,
  prefix: string,
  files = new Map<string, FileState>(),
): Promise<Map<string, FileState>> {
  for (const { name, kind } of ifThere(await folder.list(prefix.slice(0, -1))) ?? []) {
    if (kind === 'directory') await filesUnder(folder, `${prefix}${name}/`, files);
    const file = kind === 'file' && ifThere(await folder.stat(prefix + name));
    if (file) files.set(prefix + name, stateOf(file));
  }
  return files;
}
