import { isFreed } from '../../model/download';
import { keyOf } from '../../model/link';
import type { Collection, ListedFile } from '../../model/listing';
import { changesBetween } from '../../model/listing-changes';
import { makeWay, settleFolder, takenOf } from '../../save/collection-folder';
import { readPicks, storePicks, type Picks } from '../../save/collection-store';
import { filesIn } from '../../save/places';
import { send } from '../client/send';
import { folders } from '../saving/folders.svelte';
import { missingFromFolder, prefixIn } from '../saving/group-paths';
import { database } from '../state/database';
import { notices } from '../state/notices.svelte';
import { rowKey } from '../state/row';
import { view } from '../state/view.svelte';
import { counted } from '../words/units';

/**
 * Adds the picked files as one group, or brings that group up to date. What is stored or in its folder already is not
 * fetched again. Call it on a click.
 */
export async function startGroup(
  { id, name, files: listed }: Collection,
  picked: ListedFile[],
  signal: AbortSignal,
): Promise<void> {
  const folder = folders.of(id);
  if (folder && !folder.granted) await folders.restore(folder);
  const [taken, members, picks] = await Promise.all([
    takenOf(database, id),
    filesIn(database, id),
    readPicks(id),
  ]);
  const { changed, gone } = changesBetween(taken, listed);
  const outdated = new Set([...changed, ...gone]);
  const stored = new Map(
    members.flatMap(({ download, path }) =>
      outdated.has(path) || isFreed(download) ? [] : [[path, download.url]],
    ),
  );
  // The same bytes under a newer commit's link stay the download that they are.
  const wanted = picked.filter(({ path, url }) => (stored.get(path) ?? keyOf(url)) === keyOf(url));
  const files = await missingFromFolder({ id, name }, wanted);
  if (signal.aborted) return;

  const current = new Map(
    [...taken.filter(({ path }) => !outdated.has(path)), ...picked].map((file) => [file.path, file]),
  );
  const update: Picks = {
    files: [...current.values()].map(({ url, path, size, checksum }) => ({
      url: keyOf(url),
      path,
      size,
      checksum,
    })),
    gone: [...picks.gone, ...gone],
  };
  await storePicks(id, update);
  if (folder?.granted) await makeWay(folder.handle, await prefixIn(folder, { id, name }), id, update);
  if (files.length + members.length > 0) {
    await send('addGroup', { id, name, files, drop: [...outdated] });
    view.sought = rowKey('group', id);
  } else if (folder?.granted)
    await settleFolder(database, folder.handle, await prefixIn(folder, { id, name }), id);
  const skipped = wanted.length - files.length;
  if (skipped > 0)
    notices.show({
      text: `Skipped ${counted(skipped, 'file')} that “${folder?.handle.name}” already holds.`,
    });
}
