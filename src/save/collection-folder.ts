import { checksumOf } from '../model/download';
import type { Reader } from '../store/reads';
import { isAsSeen, readPicks, readSeen, storePicks, storeSeen, type Picks } from './collection-store';
import { fileInFolder, folderDestination, removeFromFolder } from './folder';
import { isInFolder } from './in-folder';
import { folded, segmentsOf } from './paths';
import { filesIn, pathsOf } from './places';
import type { Destination } from './save';

/**
 * A folder in which each of a group's files has exactly its listed path. An earlier version that KeepBytes wrote is
 * replaced; any other file in the way only where `agreed` says so.
 */
export function collectionDestination(
  root: FileSystemDirectoryHandle,
  group: string,
  agreed: (path: string) => boolean,
): Destination {
  const folder = folderDestination(root, async (path, { handle, written }) => {
    // Another program may have moved it away already.
    const file = await handle.getFile().catch(() => undefined);
    if (file)
      await storeSeen({ group, path, size: file.size, lastModified: file.lastModified, own: written });
  });
  return {
    ...folder,
    write(entry, watch) {
      const replaces = async (file: File): Promise<boolean> =>
        agreed(entry.path) || isOwn(group, entry.path, file);
      return folder.write({ ...entry, replaces }, watch);
    },
  };
}

async function isOwn(group: string, path: string, file: File): Promise<boolean> {
  return (await readSeen(group, path)).some((seen) => seen.own && isAsSeen(file, seen));
}

/** What was taken of a collection so far: its row's files, and those that only its folder holds. */
export async function takenOf(database: Reader, group: string): Promise<Picks['files']> {
  const taken = new Map((await readPicks(group)).files.map((file) => [file.path, file]));
  for (const { download, path } of await filesIn(database, group)) {
    const { url, total, sha256 } = download;
    const checksum =
      checksumOf(download) ?? (sha256 ? { algorithm: 'sha256', hex: sha256, from: 'user' } : undefined);
    taken.set(path, { url, path, size: total, checksum });
  }
  return [...taken.values()];
}

/**
 * Dropped files are deleted once an update is saved. But one whose name a new folder needs, or whose folder's name a
 * new file needs, must go first.
 */
export async function makeWay(
  root: FileSystemDirectoryHandle,
  prefix: string,
  group: string,
  { files, gone }: Picks,
): Promise<void> {
  const foldersOf = (path: string): string[] =>
    Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
  const newFiles = new Set(files.map(({ path }) => folded(path)));
  const newFolders = new Set([...newFiles].flatMap(foldersOf));
  const isInTheWay = (path: string): boolean =>
    newFolders.has(path) || foldersOf(path).some((folder) => newFiles.has(folder));
  for (const listed of gone.filter((path) => isInTheWay(folded(path)))) {
    const path = prefix + segmentsOf(listed).join('/');
    const file = await fileInFolder(root, path);
    if (file && (await isOwn(group, path, file))) await removeFromFolder(root, path);
  }
}

/** Paths, by how the folder differs from the list. */
export interface Differences {
  missing: string[];
  altered: string[];
  extra: string[];
}

/**
 * For a group that is saved: deletes its own unchanged files that the host has dropped, and compares what is left
 * with the list. Undefined if the group was never saved to a folder.
 */
export async function settleFolder(
  database: Reader,
  root: FileSystemDirectoryHandle,
  prefix: string,
  group: string,
): Promise<Differences | undefined> {
  const seen = new Map((await readSeen(group)).map((file) => [file.path, file]));
  if (seen.size === 0) return undefined;
  const [picks, taken] = await Promise.all([readPicks(group), takenOf(database, group)]);
  const safePaths = pathsOf(taken.map(({ path }) => ({ url: path, path })));
  const listed = new Map(taken.map((file) => [prefix + safePaths.get(file.path)![0], file]));
  const gone = new Set(picks.gone.map((path) => prefix + segmentsOf(path).join('/')));
  const differences: Differences = { missing: [], altered: [], extra: [] };

  async function visit(folder: FileSystemDirectoryHandle, above: string): Promise<void> {
    const handles = [];
    for await (const handle of folder.values()) handles.push(handle);
    for (const handle of handles) {
      const path = above + handle.name;
      if (handle.kind === 'directory') {
        await visit(handle, `${path}/`);
        continue;
      }
      const [file, wanted, known] = [await handle.getFile(), listed.get(path), seen.get(path)];
      listed.delete(path);
      if (!wanted && gone.has(path) && known?.own && isAsSeen(file, known))
        await folder.removeEntry(handle.name);
      else if (!wanted) differences.extra.push(path.slice(prefix.length));
      else if (isAsSeen(file, known)) continue;
      else if (!(await isInFolder(root, path, wanted))) differences.altered.push(wanted.path);
      else await storeSeen({ group, path, size: file.size, lastModified: file.lastModified, own: false });
    }
  }

  const top = prefix ? await root.getDirectoryHandle(prefix.slice(0, -1)).catch(() => undefined) : root;
  if (top) await visit(top, prefix);
  if (gone.size > 0) await storePicks(group, { ...picks, gone: [] });
  return { ...differences, missing: [...listed.values()].map(({ path }) => path) };
}
