import { safePath } from '../../formats/files/paths';
import { hasChecksum } from '../../jobs/entries/hash';
import type { FileSpec } from '../../model/download';
import { isFailure, type Folder } from '../../storage/folder';

/** Whether the folder is known to have this very file at `path`. Only a checksum can tell before the file is fetched. */
export async function isInFolder(
  folder: Folder,
  path: string,
  { size, checksum }: FileSpec,
): Promise<boolean> {
  if (!checksum) return false;
  const file = await folder.read(safePath(path));
  return !isFailure(file) && file.size === (size ?? file.size) && hasChecksum(file, checksum);
}
