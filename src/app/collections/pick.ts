import { unusable } from '../../formats/unusable';
import type { RowFile } from '../../jobs/entries/entry';
import { filesIn, pathsOf } from '../../jobs/entries/row-files';
import { isFreed, type FileSpec, type Given } from '../../model/download';
import type { Collection, ListedFile } from '../../model/jobs/listing';
import { dropsMost } from '../../model/jobs/listing-changes';
import { keyOf } from '../../model/link';
import { formerSizes, makeWay } from '../../save/collection/folder';
import { planUpdate } from '../../save/collection/update';
import { isInFolder } from '../../save/folder/in-folder';
import { prefixIn } from '../../save/folder/subfolder';
import { savedCopiesOf } from '../../save/results/results';
import { isCopyIn } from '../../save/save';
import type { Folder } from '../../storage/folder';
import type { Context } from '../family';
import type { Picked } from '../interface/collections';
import { deleteDropped, holdingUpdates } from '../saving/update';
import { fullReviewOf, reviewOf } from './review';

export async function pick(
  context: Context,
  { review, fromRow, signal, ...input }: Picked,
  isRefresh = false,
): Promise<boolean> {
  const { storage, send, ask, emit } = context;
  const { folders } = context.saver;
  const disk = context.saver.disk;
  const { collection, earlier, changes } = review;
  const { id, name, link, leftOut } = collection;
  const picked = withGivenChecksum(input.picked, fromRow?.given);
  if (dropsMost(earlier, changes))
    if (!(await ask({ kind: 'drop-most', gone: changes.gone, of: earlier.files.length }))) return false;

  await folders.open();
  const lapsed = folders.of(id);
  if (lapsed?.granted === false) await folders.allow(lapsed);
  const remembered = folders.of(id);
  const place = remembered?.granted
    ? { folder: remembered.folder, prefix: await prefixIn(disk.written, remembered, collection) }
    : undefined;

  const members = await filesIn(storage, id);
  const { picks, drop } = planUpdate(earlier, collection, changes, picked);
  const outdated = new Set(drop);
  const stored = new Map(
    members.flatMap(({ download, path }) =>
      outdated.has(path) || isFreed(download) ? [] : [[path, keyOf(download.key)]],
    ),
  );
  // A ZIP or another folder cannot be looked into, which does not show that an unchanged file has gone from it.
  const doubtful = new Set([...drop, ...changes.unsure]);
  const isSavedElsewhere = (file: RowFile): boolean => {
    const copies = savedCopiesOf(file);
    const isHere = place && copies.some((copy) => isCopyIn(copy, place.folder));
    return isFreed(file.download) && !doubtful.has(file.path) && copies.length > 0 && !isHere;
  };
  const elsewhere = new Set(isRefresh ? members.filter(isSavedElsewhere).map(({ path }) => path) : []);
  // The same bytes under a newer commit's link stay the download that they are.
  const wanted = picked.filter(
    ({ path, url }) => !elsewhere.has(path) && (stored.get(path) ?? keyOf(url)) === keyOf(url),
  );
  const sizes = await formerSizes(disk.written, id, earlier.files);
  const sized = wanted.map((file) => ({ ...file, formerSize: sizes(file.path) }));
  const files = place ? await missingFrom(place.folder, place.prefix, sized) : sized;
  if (signal?.aborted) return false;

  await holdingUpdates(context, id, async () => {
    await disk.written.putPicks(id, picks);
    if (place) await makeWay(disk, place.folder, place.prefix, id, picks);
    // With nothing to fetch and no row, no save will follow to finish the update.
    if (files.length + members.length === 0) return deleteDropped(context, collection);
    await send('addGroup', { id, name, link, leftOut, selection: { declined: picks.declined }, files, drop });
    emit({ kind: 'job-started', job: id });
  });
  const skipped = wanted.length - files.length;
  if (place && skipped > 0)
    emit({
      kind: 'notice',
      notice: { kind: 'already-in-folder', files: skipped, folder: place.folder.name },
    });
  if (fromRow && !signal?.aborted) await context.commands.removePageRow({ key: fromRow.key });
  return true;
}

/** Picks again what was taken before, and what is new unless its like was declined. */
export async function pickAsBefore(context: Context, listed: Collection): Promise<boolean> {
  const review = await fullReviewOf(context, await reviewOf(context, listed));
  const { collection, earlier, changes } = review;
  const destroys = changes.changed.length + changes.gone.length + changes.unsure.length > 0;
  if (destroys && !(await context.ask({ kind: 'update', name: listed.name, changes }))) return false;
  const taken = new Set(earlier.files.map(({ path }) => path));
  const declined = new Set(changes.declined);
  const picked = collection.files.filter(
    ({ path, unlikely }) => taken.has(path) || !(unlikely || declined.has(path)),
  );
  return pick(context, { review, picked }, true);
}

/** A checksum that came with a folder's link was meant for the one file that is picked from it. */
function withGivenChecksum(picked: ListedFile[], { checksum }: Given = {}): ListedFile[] {
  if (!checksum) return picked;
  if (picked.length > 1)
    throw unusable('The checksum that you gave belongs to one file. Tick only that one.');
  return picked.map((file) => ({ ...file, checksum }));
}

async function missingFrom(folder: Folder, prefix: string, files: ListedFile[]): Promise<FileSpec[]> {
  const paths = pathsOf(files.map(({ url, path }) => ({ key: url, path })));
  const missing: FileSpec[] = [];
  for (const file of files) {
    const places = paths.get(file.url) ?? [];
    const found = await Promise.all(places.map((path) => isInFolder(folder, prefix + path, file)));
    if (found.includes(false)) missing.push(file);
  }
  return missing;
}
