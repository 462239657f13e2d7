import { lstatSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { unusable } from '../../../formats/unusable';
import { attempt } from '../../../storage/disk/places';
import type { DownloadOptions } from './types';

type Place = Pick<DownloadOptions, 'dir' | 'out'>;

/** No name may leave the folder, so where the user's own path does, the folder moves to it. */
export function outPlace({ dir, out }: Place): Place {
  if (out === undefined || !(isAbsolute(out) || out.split(/[/\\]/).includes('..'))) return { dir, out };
  const path = resolve(dir ?? '', out);
  const found = attempt(() => lstatSync(path));
  // A file is moved into place, which would replace a device such as /dev/null.
  if (found && !found.isFile() && !found.isDirectory())
    throw unusable(`“${out}” is a device, a pipe or a link. Give the path of a file.`);
  return { dir: dirname(path), out: basename(path) };
}
