import type { FileSpec } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import { prefixIn } from '../../save/folder/subfolder';
import { isInFolder } from '../../save/folder/in-folder';
import { pathsOf } from '../../jobs/entries/row-files';
import { folders } from './folders.svelte';
import { written } from './destinations';

/** The files of a group that is about to be added, less those that its folder already holds. */
export async function missingFromFolder(
  group: Pick<Group, 'id' | 'name'>,
  files: FileSpec[],
): Promise<FileSpec[]> {
  const folder = folders.of(group.id);
  if (!folder?.granted) return files;
  const paths = pathsOf(files.map(({ url, path, name }) => ({ key: url, path: path ?? name ?? '' })));
  const prefix = await prefixIn(written, folder, group);
  const missing: FileSpec[] = [];
  for (const file of files) {
    const places = (paths.get(file.url) ?? []).map((path) => prefix + path);
    const found = await Promise.all(places.map((path) => isInFolder(folder.folder, path, file)));
    if (found.includes(false)) missing.push(file);
  }
  return missing;
}
