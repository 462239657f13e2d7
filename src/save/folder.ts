import { compare, type Entry, type Watch } from './entry';
import { writeEntry } from './file';
import { markBegun, wasBegun } from './folder-store';
import { folded, numbered, segmentsOf } from './paths';
import type { Destination } from './save';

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
type OnPlaced = (path: string, placed: Placed) => Promise<void>;

/** Never overwrites unasked: a file with the same content is left as the copy, and other content gets a new name. */
export function folderDestination(root: FileSystemDirectoryHandle, onPlaced?: OnPlaced): Destination {
  return {
    confirms: true,
    name: root.name,
    write: (entry, watch) => writeInFolder(root, entry, watch, onPlaced),
  };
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
    folder = await underSomeName(segment, (tried) => parent.getDirectoryHandle(tried, { create: true }));
    prefix += `${folder.name}/`;
  }
  const placeOf = (file: string): string => folded([root.name, ...segments, file].join('/'));
  const { path } = await underSomeName(name, async (tried, number) => {
    if (number > ALWAYS_COMPARED && number < (lastNumbers.get(placeOf(name)) ?? 0)) return undefined;
    const place = placeOf(tried);
    // Between looking for a file and creating it, no other save may take the name.
    const saved = await navigator.locks.request(`keepbytes-file ${place}`, async () => {
      const placed = await saveUnder(folder, tried, place, entry, watch);
      if (placed) await onPlaced?.(prefix + tried, placed);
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

/** Tries `use` with the name, then plainer forms if the browser refuses it, and numbers while it is taken. */
async function underSomeName<Result>(
  name: string,
  use: (name: string, number: number) => Promise<Result | undefined>,
): Promise<Result> {
  // Chromium refuses some extensions (.lnk, .scf, .url), and some letters and first or last characters.
  const forms = [name, name.replace(/\.(?=[^.]*$)/, '_'), `_${name.replace(/[^\w-]/g, '_')}`];
  for (let number = 1; ;) {
    try {
      const result = await use(numbered(forms[0] ?? name, number), number);
      if (result) return result;
      number++;
    } catch (error) {
      if (error instanceof TypeError && forms.length > 1) forms.shift();
      else if (error instanceof DOMException && error.name === 'TypeMismatchError') number++;
      else throw error;
    }
  }
}

/** Nothing when other content has the name. A file that it has written is still marked as begun. */
async function saveUnder(
  folder: FileSystemDirectoryHandle,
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
    if (!(await entry.replaces?.(file))) return undefined;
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
    if (error instanceof DOMException && error.name === 'NotFoundError') return undefined;
    throw error;
  }
}
