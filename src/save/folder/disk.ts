import { folded } from '../../lib/folded';
import type { Locks } from '../../lib/locks';
import type { Folder } from '../../storage/folder';
import type { Written, WrittenFile } from '../../storage/written';

/** What all the saves of one app share. */
export interface Disk {
  written: Written;
  locks: Locks;
  /** For each name that many files share, the last number that one was given. */
  lastNumbers: Map<string, number>;
}

export const placeOf = (folder: Folder, path: string): string => `${folder.id}/${folded(path)}`;

/** Between looking at a file and changing it, no other save may touch it. */
export function withFileLocked<Result>(
  locks: Locks,
  folder: Folder,
  path: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return locks.request(`keepbytes-file ${placeOf(folder, path)}`, work);
}

/** A record that does not know its folder may be of any. */
export function isOfFolder(record: WrittenFile, { id, name }: Folder): boolean {
  if (record.folder !== undefined) return record.folder === id;
  return record.folderName === undefined || record.folderName === folded(name);
}

// Saving is the way out of a full quota, so it goes on where the record cannot be kept. Without one, no file counts as
// ours: an update asks before it replaces, and a crash may leave an empty file behind.

export async function recordsAt(written: Written, folder: Folder, path: string): Promise<WrittenFile[]> {
  return (await written.at(path).catch(() => [])).filter((record) => isOfFolder(record, folder));
}

/** A record that says nothing is deleted. */
export function note(written: Written, record: WrittenFile): Promise<void> {
  return (record.seen || record.begun ? written.put(record) : written.delete(record)).catch(() => undefined);
}
