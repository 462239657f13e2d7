import { compare, PathError, type Entry, type Watch } from './entry';
import { writeEntry } from './file';
import { markBegun, wasBegun } from './folder-store';
import { folded, segmentsOf } from '../formats/files/paths';
import type { Destination } from './save';
import { underSomeName } from './some-name';

/** Thousands of files may share a name. Past the first few, the search for a free number goes on where it ended. */
const ALWAYS_COMPARED = 8;
const lastNumbers = new Map<string, number>();

/** A file that has an entry's bytes. */
interface Placed {
  handle: FileSystemFileHandle;
  /** By this save, or by one that was cut short just after. False if someone else had put them there. */
  written: boolean;
}

/** Runs before any other save can touch the file. */
type OnPlaced = (path: string, placed: Placed, entry: Entry) => Promise<void>;

/** Never overwrites unasked: a file with the same content is left as the copy, and other content gets a new name. */
export function folderDestination(root: FileSystemDirectoryHandle, onPlaced?: OnPlaced): Destination {
  return {
    confirms: true,
    name: root.name,
    write: (entry, watch) =>
      writeInFolder(root, entry, watch, onPlaced).catch(async (error: unknown) => {
        // Windows reports a path that is too long as it does a folder that has gone.
        throw isNotFound(error) && (await isThere(root)) ? new PathError(entry.path) : error;
      }),
  };
}

const isNotFound = (error: unknown): boolean =>
  error instanceof DOMException && error.name === 'NotFoundError';

function isThere(folder: FileSystemDirectoryHandle): Promise<boolean> {
  return folder
    .keys()
    .next()
    .then(
      () => true,
      () => false,
    );
}

/** Without a UTF-8 locale, Chromium takes a name outside ASCII for that of the parent itself. */
async function subfolder(
  parent: FileSystemDirectoryHandle,
  name: string,
): Promise<FileSystemDirectoryHandle> {
  const folder = await parent.getDirectoryHandle(name, { create: true });
  if (/[^ -~]/.test(name) && (await folder.isSameEntry(parent)))
    throw new TypeError('The name is not allowed');
  return folder;
}

async function writeInFolder(
  root: FileSystemDirectoryHandle,
  entry: Entry,
  watch: Watch,
  onPlaced?: OnPlaced,
): Promise<string | undefined> {
  const segments = segmentsOf(entry.path);
  const name = segments.pop() ?? '';
  let folder = root;
  let prefix = '';
  for (const segment of segments) {
    const parent = folder;
    folder = await underSomeName(segment, watch.signal, (tried) => subfolder(parent, tried));
    prefix += `${folder.name}/`;
  }
  const placeOf = (file: string): string => folded([root.name, ...segments, file].join('/'));
  const { path } = await underSomeName(name, watch.signal, async (tried, number) => {
    if (number > ALWAYS_COMPARED && number < (lastNumbers.get(placeOf(name)) ?? 0)) return undefined;
    const place = placeOf(tried);
    // Between looking for a file and creating it, no other save may take the name.
    const saved = await navigator.locks.request(`keepbytes-file ${place}`, async () => {
      const placed = await saveUnder(folder, prefix, tried, place, entry, watch);
      if (placed) await onPlaced?.(prefix + tried, placed, entry);
      if (placed?.written) await markBegun({ path: place, begun: false });
      return placed;
    });
    if (saved && number > ALWAYS_COMPARED) lastNumbers.set(placeOf(name), number);
    if (saved) return { path: prefix + tried };
    return entry.replaces && { path: undefined };
  });
  return path;
}

/** The file that a save would have written first, if it is there. */
export async function fileInFolder(root: FileSystemDirectoryHandle, path: string): Promise<File | undefined> {
  const segments = segmentsOf(path);
  const name = segments.pop() ?? '';
  try {
    let folder = root;
    for (const segment of segments) folder = await folder.getDirectoryHandle(segment);
    return await (await folder.getFileHandle(name)).getFile();
  } catch {
    return undefined;
  }
}

/** Deletes a file, and the folders that this leaves empty. */
export async function removeFromFolder(folder: FileSystemDirectoryHandle, path: string): Promise<void> {
  const [name = '', ...rest] = path.split('/');
  if (rest.length === 0) return folder.removeEntry(name);
  await removeFromFolder(await folder.getDirectoryHandle(name), rest.join('/'));
  // It refuses while the folder holds anything.
  await folder.removeEntry(name).catch(() => undefined);
}

/** Nothing when other content has the name. A file that it has written is still marked as begun. */
async function saveUnder(
  folder: FileSystemDirectoryHandle,
  prefix: string,
  name: string,
  place: string,
  entry: Entry,
  watch: Watch,
): Promise<Placed | undefined> {
  const existing = await existingFile(folder, name);
  const isBegun = existing !== undefined && (await wasBegun(place));
  const kept = isBegun && existing.file.size === 0 ? undefined : existing;
  if (kept) {
    const { handle, file } = kept;
    if (file.size === (entry.size ?? file.size) && (await compare(entry, file, watch)) === 'same')
      return { handle, written: isBegun };
    if (!(await entry.replaces?.(file, prefix + name))) return undefined;
  }
  await markBegun({ path: place, begun: true });
  const handle = kept?.handle ?? (await folder.getFileHandle(name, { create: true }));
  try {
    await writeEntry(handle, entry, watch);
  } catch (error) {
    await (kept ? Promise.resolve() : folder.removeEntry(name)).then(
      () => markBegun({ path: place, begun: false }),
      () => undefined,
    );
    throw error;
  }
  return { handle, written: true };
}

async function existingFile(
  folder: FileSystemDirectoryHandle,
  name: string,
): Promise<{ handle: FileSystemFileHandle; file: File } | undefined> {
  try {
    const handle = await folder.getFileHandle(name);
    return { handle, file: await handle.getFile() };
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}
