import { inFolder } from '../../formats/files/file-place';
import { unusable } from '../../formats/unusable';
import type { FileSpec, Given } from '../../model/download';

/** What the user gave with a page's link was meant for the file that they now pick from it. */
export function inheriting({ checksum, name, path, folder }: Given, picked: FileSpec[]): FileSpec[] {
  if (picked.length === 1)
    return picked.map((file) => ({ ...file, checksum, name: name ?? file.name, path, folder }));
  if (checksum) throw unusable('The checksum that you gave belongs to one file. Tick only that one.');
  const subfolder = folder ?? path?.split('/').slice(0, -1).join('/');
  return subfolder ? picked.map((file) => inFolder(file, subfolder)) : picked;
}
