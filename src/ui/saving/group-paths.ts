import type { FileSpec } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import { subfolderOf } from '../../save/collection-store';
import { EVERYTHING } from '../../save/folder-store';
import { isInFolder } from '../../save/in-folder';
import { pathsOf } from '../../save/places';
import { folders, type Folder } from './folders.svelte';

/** A group gets a subfolder, unless the folder is its alone. */
export async function prefixIn(folder: Folder, group: Pick<Group, 'id' | 'name'>): Promise<string> {
  return folder.key === EVERYTHING || folder.shared ? `${await subfolderOf(group)}/` : '';
}

/** The files of a group that is about to be added, less those that its folder already holds. */
export async function missingFromFolder(
  group: Pick<Group, 'id' | 'name'>,
  files: FileSpec[],
): Promise<FileSpec[]> {
  const folder = folders.of(group.id);
  if (!folder?.granted) return files;
  const paths = pathsOf(files.map(({ url, path, name }) => ({ key: url, path: path ?? name ?? '' })));
  const prefix = await prefixIn(folder, group);
  const missing: FileSpec[] = [];
  for (const file of files) {
    const places = (paths.get(file.url) ?? []).map((path) => prefix + path);
    const found = await Promise.all(places.map((path) => isInFolder(folder.handle, path, file)));
    if (found.includes(false)) missing.push(file);
  }
  return missing;
}
