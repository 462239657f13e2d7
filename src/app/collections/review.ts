import type { Collection, HostAnswer, ListedFile } from '../../model/jobs/listing';
import { changesBetween, vanishedFolders, type ListingChanges } from '../../model/jobs/listing-changes';
import { weightsIn } from '../../model/jobs/weights';
import { takenOf } from '../../save/collection/folder';
import type { Picks } from '../../storage/written';
import type { Context } from '../family';
import type { Review } from '../interface/collections';

const AT_ONCE = 8;

export async function reviewOf(context: Context, listed: Collection, signal?: AbortSignal): Promise<Review> {
  const disk = context.saver.disk;
  const earlier: Picks = listed.loose
    ? { files: [], gone: [] }
    : { ...(await disk.written.picks(listed.id)), files: await takenOf(disk, listed.id) };
  const vanished = vanishedFolders(changesBetween(earlier, listed).gone, listed.files);
  const answers = await askHost(context, earlier, [...vanished.values()], signal);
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

export async function fullReviewOf(context: Context, review: Review, signal?: AbortSignal): Promise<Review> {
  const { collection, earlier, changes } = review;
  const answers = await askHost(context, earlier, changes.unsure, signal);
  return { ...review, changes: changesBetween(earlier, collection, answers) };
}

async function askHost(
  { send }: Context,
  { files }: Picks,
  paths: string[],
  signal?: AbortSignal,
): Promise<Map<string, HostAnswer>> {
  const links = new Map(files.map(({ path, url }) => [path, url]));
  const answers = new Map<string, HostAnswer>();
  for (let from = 0; from < paths.length && !signal?.aborted; from += AT_ONCE) {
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
