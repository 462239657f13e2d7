import type { Collection, HostAnswer, ListedFile } from './listing';

export type KnownFile = Pick<ListedFile, 'url' | 'path' | 'size' | 'checksum'>;

/** What the user made of a collection so far. */
export interface Selection {
  files: readonly KnownFile[];
  /** Listed paths that were left unticked. */
  declined?: readonly string[];
}

/** Paths, by what has become of them since the collection was last added. */
export interface ListingChanges {
  added: string[];
  changed: string[];
  gone: string[];
  /** Taken before, and now where the host could not be read. That is not gone. */
  unread: string[];
  /** Listed as before, with nothing to show whether the bytes are the same. */
  unsure: string[];
  /** Listed before too, and left unticked. */
  declined: string[];
}

/** A repository's links name the commit, so the link decides only where no checksums can be compared. */
function compareFiles(a: KnownFile, b: KnownFile): 'same' | 'changed' | 'unsure' {
  if (a.checksum && a.checksum.algorithm === b.checksum?.algorithm)
    return a.checksum.hex === b.checksum.hex ? 'same' : 'changed';
  // A further download of an address has a number after its link.
  const isSameLink = a.url.replace(/#\d+$/, '') === b.url.replace(/#\d+$/, '');
  const isAlike = isSameLink && (a.size === undefined || b.size === undefined || a.size === b.size);
  return isAlike ? 'unsure' : 'changed';
}

/** The folders that a path lies in, from the top, each with its closing `/`. */
export function foldersOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
}

/** Whether a path is, or lies in, something that the listing left out. */
export function leftOutOf({ leftOut = [] }: Pick<Collection, 'leftOut'>): (path: string) => boolean {
  const places = new Set(leftOut.flatMap(({ path, mayHide }) => [path, `${path}/`, mayHide ?? path]));
  return (path) => ['', ...foldersOf(path), path].some((place) => places.has(place));
}

/** From what was taken before to what is listed now. `answers` are the host's about single files, by path. */
export function changesBetween(
  earlier: Selection,
  now: Pick<Collection, 'leftOut'> & { files: readonly KnownFile[] },
  answers: ReadonlyMap<string, HostAnswer> = new Map(),
): ListingChanges {
  const before = new Map(earlier.files.map((file) => [file.path, file]));
  const declined = new Set(earlier.declined);
  const changes: ListingChanges = { added: [], changed: [], gone: [], unread: [], unsure: [], declined: [] };
  for (const file of now.files) {
    const old = before.get(file.path);
    before.delete(file.path);
    const listed = old ? compareFiles(old, file) : declined.has(file.path) ? 'declined' : 'added';
    const answer = listed === 'unsure' ? answers.get(file.path) : undefined;
    const change = answer === 'same' || answer === 'changed' ? answer : listed;
    if (change !== 'same') changes[change].push(file.path);
  }
  const isLeftOut = leftOutOf(now);
  for (const path of before.keys()) changes[isLeftOut(path) ? 'unread' : 'gone'].push(path);
  return changes;
}

/** More likely a fault of the host than its intent, so the user is asked. */
export function dropsMost(earlier: Selection, { gone }: Pick<ListingChanges, 'gone'>): boolean {
  return gone.length > earlier.files.length / 2;
}

/**
 * One of the gone files for each folder that has left the listing, by the folder's path. Apache leaves a folder that it
 * refuses out of its parent's index, so only asking for a file tells that from a folder that was deleted.
 */
export function vanishedFolders(gone: readonly string[], listed: readonly KnownFile[]): Map<string, string> {
  const present = new Set(listed.flatMap(({ path }) => foldersOf(path)));
  return new Map(
    gone.flatMap((path) => {
      const folder = foldersOf(path).find((above) => !present.has(above));
      return folder ? [[folder, path] as const] : [];
    }),
  );
}
