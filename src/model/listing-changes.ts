import type { ListedFile } from './listing';

type Known = Pick<ListedFile, 'url' | 'path' | 'size' | 'checksum'>;

export interface ListingChanges {
  added: string[];
  changed: string[];
  gone: string[];
}

/** A repository's links name the commit, so the link decides only where no checksums can be compared. */
export function isSameFile(a: Known, b: Known): boolean {
  if (a.checksum && a.checksum.algorithm === b.checksum?.algorithm) return a.checksum.hex === b.checksum.hex;
  return a.url === b.url && (a.size === undefined || b.size === undefined || a.size === b.size);
}

/** By path, from the files that were taken before to those that are listed now. */
export function changesBetween(earlier: readonly Known[], now: readonly Known[]): ListingChanges {
  const before = new Map(earlier.map((file) => [file.path, file]));
  const changes: ListingChanges = { added: [], changed: [], gone: [] };
  for (const file of now) {
    const old = before.get(file.path);
    if (!old) changes.added.push(file.path);
    else if (!isSameFile(old, file)) changes.changed.push(file.path);
    before.delete(file.path);
  }
  return { ...changes, gone: [...before.keys()] };
}
