import type { Collection, HostAnswer, ListedFile } from '../../model/jobs/listing';
import { changesBetween, vanishedFolders, type ListingChanges } from '../../model/jobs/listing-changes';
import { takenOf } from '../../save/collection/folder';
import type { Picks } from '../../storage/written';
import { send } from '../client/send';
import { storage } from '../state/storage-reader';
import { weightsIn } from './weights';
import { written } from '../saving/destinations';

/** A collection, held against what was taken of it before. The picker shows it, and an update acts on it. */
export interface Review {
  collection: Collection;
  earlier: Picks;
  changes: ListingChanges;
}

const AT_ONCE = 8;

export async function reviewOf(listed: Collection, signal: AbortSignal): Promise<Review> {
  const earlier: Picks = listed.loose
    ? { files: [], gone: [] }
    : { ...(await written.picks(listed.id)), files: await takenOf({ storage, written }, listed.id) };
  const vanished = vanishedFolders(changesBetween(earlier, listed).gone, listed.files);
  const answers = await askHost(earlier, [...vanished.values()], signal);
  const refused = [...vanished]
    .filter(([, file]) => answers.get(file) === 'refused')
    .map(([path]) => ({ path, reason: 'the server refuses this folder' }));
  const leftOut = [...(listed.leftOut ?? []), ...refused];
  const changes = changesBetween(earlier, { ...listed, leftOut });
  return {
    collection: { ...listed, leftOut, files: asChosenBefore(listed.files, changes) },
    earlier,
    changes,
  };
}

/** The changes, once the host has been asked about the files of which the listing says too little. */
export async function settledChanges(
  { collection, earlier, changes }: Review,
  signal: AbortSignal,
): Promise<ListingChanges> {
  return changesBetween(earlier, collection, await askHost(earlier, changes.unsure, signal));
}

async function askHost(
  { files }: Picks,
  paths: string[],
  signal: AbortSignal,
): Promise<Map<string, HostAnswer>> {
  const links = new Map(files.map(({ path, url }) => [path, url]));
  const answers = new Map<string, HostAnswer>();
  for (let from = 0; from < paths.length && !signal.aborted; from += AT_ONCE) {
    const some = paths.slice(from, from + AT_ONCE);
    const given = await send('askHost', { keys: some.map((path) => links.get(path)!) });
    for (const [index, path] of some.entries()) answers.set(path, given[index]!);
  }
  return answers;
}

/** Unticks what was declined, and new files of a form of weights that was. A link's own `--include` outranks that. */
function asChosenBefore(files: ListedFile[], { declined, added }: ListingChanges): ListedFile[] {
  const [unticked, fresh] = [new Set(declined), new Set(added)];
  for (const form of declined.length > 0 ? weightsIn(files) : []) {
    const known = form.files.filter(({ path }) => !fresh.has(path));
    if (known.length > 0 && known.every(({ path }) => unticked.has(path)))
      for (const { path } of form.files) unticked.add(path);
  }
  return files.map((file) => (unticked.has(file.path) ? { ...file, unlikely: file.unlikely ?? true } : file));
}
