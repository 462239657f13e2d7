import { checksumOf } from '../model/download';
import { groupBy } from '../lib/group-by';
import { foldersOf } from '../model/jobs/listing-changes';
import type { StorageReader } from '../storage/storage';
import { readPicks, readSeen, storePicks, storeSeen, type Picks } from './collection-store';
import { fileInFolder, folderDestination, removeFromFolder } from './folder';
import { isInFolder } from './in-folder';
import { isAsSeen, mayDestroyFile, type Seen } from './may-destroy';
import { folded, segmentsOf } from '../formats/files/paths';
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
  const folder = folderDestination(root, async (path, { handle, written }, entry) => {
    // Another program may have moved it away already.
    const file = await handle.getFile().catch(() => undefined);
    if (file) await storeSeen({ ...seenNow(group, path, safe(entry.path), file), own: written });
  });
  return {
    ...folder,
    write(entry, watch) {
      const replaces = async (file: File, path: string): Promise<boolean> => {
        if (agreed(entry.path)) return mayDestroyFile(file, [], { kind: 'agreed' });
        const reason = { kind: 'newer-version', path: safe(entry.path) } as const;
        // On a disk that ignores case, the file may be on record under another spelling.
        return (
          mayDestroyFile(file, await readSeen(group, path), reason) ||
          mayDestroyFile(file, await readSeen(group), reason)
        );
      };
      return folder.write({ ...entry, replaces }, watch);
    },
  };
}

const safe = (path: string): string => segmentsOf(path).join('/');

function seenNow(group: string, path: string, wanted: string, { size, lastModified }: File): Seen {
  return { group, path, size, lastModified, own: false, ...(wanted !== path && { wanted }) };
}

/** What was taken of a collection so far: its row's files, and those that only its folder holds. */
export async function takenOf(storage: StorageReader, group: string): Promise<Picks['files']> {
  const taken = new Map((await readPicks(group)).files.map((file) => [file.path, file]));
  for (const { download, path } of await filesIn(storage, group)) {
    const { key, total, sha256 } = download;
    const checksum =
      checksumOf(download) ?? (sha256 ? { algorithm: 'sha256', hex: sha256, from: 'user' } : undefined);
    taken.set(path, { url: key, path, size: total, checksum });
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
  const above = (path: string): string[] => foldersOf(path).map((folder) => folder.slice(0, -1));
  const newFiles = new Set(files.map(({ path }) => folded(path)));
  const newFolders = new Set([...newFiles].flatMap(above));
  const isInTheWay = (path: string): boolean =>
    newFolders.has(path) || above(path).some((folder) => newFiles.has(folder));
  const confirmed = new Set(
    gone.filter((path) => isInTheWay(folded(path))).map((path) => prefix + safe(path)),
  );
  for (const path of confirmed) {
    const file = await fileInFolder(root, path);
    if (file && mayDestroyFile(file, await readSeen(group, path), { kind: 'gone', path, confirmed }))
      await removeFromFolder(root, path);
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
  storage: StorageReader,
  root: FileSystemDirectoryHandle,
  prefix: string,
  group: string,
): Promise<Differences | undefined> {
  const seen = groupBy(await readSeen(group), ({ path }) => folded(path));
  if (seen.size === 0) return undefined;
  const [picks, taken] = await Promise.all([readPicks(group), takenOf(storage, group)]);
  const safePaths = pathsOf(taken.map(({ path }) => ({ key: path, path })));
  const confirmed = new Set(picks.gone.map((path) => prefix + safe(path)));
  const differences: Differences = { missing: [], altered: [], extra: [] };
  const recordsOf = (path: string): Seen[] => seen.get(folded(path)) ?? [];
  const standsFor = (path: string): string =>
    recordsOf(path).find((one) => one.path === path)?.wanted ?? path;

  const top = prefix ? await root.getDirectoryHandle(prefix.slice(0, -1)).catch(() => undefined) : root;
  const onDisk = top ? await filesUnder(top, prefix) : new Map<string, File>();
  const bySpelling = groupBy([...onDisk.keys()], (path) => folded(standsFor(path)));
  const unlisted = new Set(onDisk.keys());

  /** Under its own path, one that the browser allowed in its place, or one that the disk takes for the same. */
  async function placeOf(wanted: string): Promise<string | undefined> {
    if (onDisk.has(wanted)) return wanted;
    const alike = bySpelling.get(folded(wanted)) ?? [];
    const renamed = alike.find((path) => standsFor(path) === wanted);
    return renamed ?? (alike.length > 0 && (await fileInFolder(root, wanted)) ? alike[0] : undefined);
  }

  for (const listed of taken) {
    const wanted = prefix + safePaths.get(listed.path)![0];
    const path = await placeOf(wanted);
    if (path === undefined) {
      differences.missing.push(listed.path);
      continue;
    }
    unlisted.delete(path);
    const file = onDisk.get(path)!;
    if (recordsOf(path).some((record) => isAsSeen(file, record))) continue;
    if (await isInFolder(root, path, listed)) await storeSeen(seenNow(group, path, wanted, file));
    else differences.altered.push(listed.path);
  }
  for (const path of unlisted) {
    // Hashing the others may have taken long, so the file is looked at again.
    const file = confirmed.size > 0 ? await fileInFolder(root, path) : undefined;
    const gone = [standsFor(path), ...recordsOf(path).map((record) => record.path)].find((one) =>
      confirmed.has(one),
    );
    if (file && gone && mayDestroyFile(file, recordsOf(path), { kind: 'gone', path: gone, confirmed }))
      await removeFromFolder(root, path);
    else differences.extra.push(path.slice(prefix.length));
  }
  if (confirmed.size > 0) await storePicks(group, { ...picks, gone: [] });
  return differences;
}

async function filesUnder(
  folder: FileSystemDirectoryHandle,
  above: string,
  files = new Map<string, File>(),
): Promise<Map<string, File>> {
  for await (const handle of folder.values())
    if (handle.kind === 'directory') await filesUnder(handle, `${above}${handle.name}/`, files);
    else files.set(above + handle.name, await handle.getFile());
  return files;
}
