import { pathOf, type Download } from '../model/download';
import type { Group, Member } from '../model/jobs/group';
import type { StorageReader } from '../storage/storage';
import type { RowFile } from './entry';
import { DistinctPaths } from '../formats/files/paths';

/** Each download's safe and distinct paths inside its group. The same members always get the same paths. */
export function pathsOf(members: readonly Pick<Member, 'key' | 'path'>[]): Map<string, string[]> {
  const distinct = new DistinctPaths();
  const paths = new Map<string, string[]>();
  for (const { key, path } of members.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path)))
    paths.set(key, [...(paths.get(key) ?? []), distinct.claim(path)]);
  return paths;
}

export async function filesIn(storage: StorageReader, group: string): Promise<RowFile[]> {
  const members = await storage.members(group);
  // One download may stand under many paths, and its record then names them all.
  const stored = await storage.downloads([...new Set(members.map(({ key }) => key))]);
  const downloads = new Map(stored.map((download) => [download?.key, download]));
  return members.flatMap(({ key, path }) => {
    const download = downloads.get(key);
    return download ? { download, path, group } : [];
  });
}

export function ownFile(download: Download): RowFile {
  return { download, path: pathOf(download) };
}

/** Under its own path, and any others that its link was listed with. */
export function ownFiles(download: Download): RowFile[] {
  return [ownFile(download), ...(download.given.copies ?? []).map((path) => ({ download, path }))];
}

/** Every path under which its own row and these groups list the download. A reaped site has none, since it is exported as a whole. */
export async function rowFilesOf(
  storage: StorageReader,
  download: Download,
  groups: readonly Group[],
): Promise<RowFile[]> {
  const files = download.listed ? ownFiles(download) : [];
  for (const group of groups)
    for (const path of group.kind === 'site'
      ? []
      : ((await pathsIn(storage, group)).get(download.key) ?? []))
      files.push({ download, path, group: group.id });
  return files;
}

/** Working out a group's paths reads all its members, so it is done once for all its files. */
const knownPaths = new Map<string, { stamp: string; paths: Promise<Map<string, string[]>> }>();

function pathsIn(
  storage: StorageReader,
  { id, addedAt, listedAt, tally }: Group,
): Promise<Map<string, string[]>> {
  const stamp = `${addedAt} ${listedAt} ${tally.files}`;
  const known = knownPaths.get(id);
  if (known?.stamp === stamp) return known.paths;
  const paths = storage.members(id).then(pathsOf);
  knownPaths.set(id, { stamp, paths });
  paths.catch(() => knownPaths.delete(id));
  return paths;
}
