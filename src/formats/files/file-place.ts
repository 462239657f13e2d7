import type { FileSpec } from '../../model/download';
import { looksRandom, urlOf } from '../../model/link';
import { fileNameOf, safeName, splitExtension } from './file-name';
import { withoutPossibleSecrets } from '../links/link-secrets';
import { percentDecoded } from '../links/percent';

type Place = Pick<FileSpec, 'name' | 'path' | 'folder'>;

/** Of a folder that may be a secret key, this much tells files apart and opens nothing. */
const KEY_LETTERS = 6;
/** The server is sure to have a better name for these. */
const ENDPOINT =
  /^(download|dl|get|fetch|file|content|raw|latest|export|uc|view|edit|open|preview|main|master)$|\.(php|as[hp]x?|jsp|cgi|do)$/i;

/** Every path is taken as lying inside the folder that the user chooses. Without a name, the server gives it. */
export function placeOf(folder = '', name = ''): Place {
  const segments = `${folder}/${name}`
    .split(/[/\\]/)
    .filter((segment) => !/^(\.{0,2}|~|[a-z]:)$/i.test(segment));
  if (segments.length === 0) return {};
  if (/(^|[/\\])\.{0,2}$/.test(name)) return { folder: segments.join('/') };
  return { name: segments.at(-1), ...(segments.length > 1 && { path: segments.join('/') }) };
}

/** Where it goes, as far as that can be said before the server has answered. */
export function expectedPath({ url, name, path, folder }: FileSpec): string {
  return path ?? (folder ? `${folder}/` : '') + (name ?? fileNameOf(url));
}

/** Its link does not end in a file's name, so the server is likely to give one. */
export function awaitsName({ url, name }: FileSpec): boolean {
  return !name && (ENDPOINT.test(fileNameOf(url)) || !fileNameOf(url).includes('.'));
}

/** The paths under which a checksum file may list it: by its own name, and failing that by its link's. */
export function pathsToMatch(file: FileSpec): string[][] {
  const path = expectedPath(file);
  const folder = percentDecoded(urlOf(file.url).pathname).replace(/[^/]*$/, '');
  return [[path, folder + path.split('/').at(-1)], [folder + fileNameOf(file.url)]];
}

/** The file one level down, in `folder`. */
export function inFolder(file: FileSpec, folder: string): FileSpec {
  const below = file.path ?? `${file.folder ?? ''}/${file.name ?? ''}`;
  const copies = file.copies?.map((copy) => placeOf(folder, copy).path ?? copy);
  return { ...file, folder: undefined, ...placeOf(folder, below), copies };
}

/**
 * Puts files that would have one path into folders, named by as much of their links as tells them apart. Those that
 * belong together get that before their names instead.
 */
export function toldApart(files: FileSpec[]): FileSpec[] {
  const namesakes = new Map<string, FileSpec[]>();
  for (const file of files) {
    const path = expectedPath(file).toLowerCase();
    if (namesakes.has(path)) namesakes.get(path)?.push(file);
    else if (
      file.name ??
      !(ENDPOINT.test(path.slice(path.lastIndexOf('/') + 1)) || file.url.startsWith('data:'))
    )
      namesakes.set(path, [file]);
  }
  const moved = new Map<FileSpec, FileSpec>();
  for (const group of [...namesakes.values()].filter(({ length }) => length > 1)) {
    const trails = shortened(group.map(trailOf));
    for (const [index, file] of group.entries()) {
      const [above, trail] = [expectedPath(file).split('/'), trails[index] ?? []];
      const name = above.pop();
      const place = file.page?.together
        ? placeOf(above.join('/'), safeName([...trail, name].filter(Boolean).join(' - ')))
        : placeOf([...above, ...trail].join('/'), file.name);
      moved.set(file, { ...file, folder: undefined, ...place });
    }
  }
  return files.map((file) => moved.get(file) ?? file);
}

/** What leads to the file, nearest first. A part that says nothing is empty. */
function trailOf({ url, name }: FileSpec): string[] {
  const { host, pathname, search } = new URL(withoutPossibleSecrets(url));
  const [last = '', ...folders] = pathname.split('/').filter(Boolean).map(percentDecoded).reverse();
  const query = percentDecoded(search.slice(1)).replace(/[/\\]/g, '_');
  return [
    name ? splitExtension(last)[0] : '',
    ...folders.map((folder) => (looksRandom(folder) ? folder.slice(0, KEY_LETTERS) : folder)),
    host.replace(':', '_'),
  ].concat(query);
}

/** The fewest levels that tell the trails apart, less those in which all agree, outermost first. */
function shortened(trails: string[][]): string[][] {
  const kept = trails.map((): string[] => []);
  // Each trail's number among those that agree so far.
  let kinds = trails.map(() => 0);
  for (
    let level = 0, count = 1;
    count < trails.length && trails.some(({ length }) => level < length);
    level++
  ) {
    const numbers = new Map<string, number>();
    kinds = trails.map((trail, index) => {
      const key = `${kinds[index]}/${trail[level]?.toLowerCase()}`;
      return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
    });
    if (numbers.size > count)
      for (const [index, trail] of trails.entries()) kept[index]?.unshift(trail[level] ?? '');
    count = numbers.size;
  }
  return kept;
}
