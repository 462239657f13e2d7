import { isFreed } from '../../model/download';
import { keyOf } from '../../model/link';
import type { ListedFile } from '../../model/jobs/listing';
import { dropsMost } from '../../model/jobs/listing-changes';
import { makeWay, settleFolder } from '../../save/collection/folder';
import { planUpdate } from '../../save/collection/update';
import { filesIn } from '../../jobs/entries/row-files';
import { send } from '../client/send';
import { folders } from '../saving/folders.svelte';
import { missingFromFolder } from '../saving/group-paths';
import { storage } from '../state/storage-reader';
import { notices } from '../state/notices.svelte';
import { question } from '../state/question.svelte';
import { rowKey } from '../state/row';
import { view } from '../state/view.svelte';
import { counted, formatCount, someOf } from '../../text/units';
import type { Review } from './review';
import { disk, written } from '../saving/destinations';
import { prefixIn } from '../../save/folder/subfolder';

/**
 * Adds the picked files as one group, or brings that group up to date. What is stored or in its folder already is not
 * fetched again. False if the user drew back. Call it on a click.
 */
export async function startGroup(
  { collection, earlier, changes }: Review,
  picked: ListedFile[],
  signal: AbortSignal,
): Promise<boolean> {
  const { id, name } = collection;
  const agreed =
    !dropsMost(earlier, changes) ||
    (await question.ask({
      title: `Drop ${formatCount(changes.gone.length)} of ${counted(earlier.files.length, 'file')}?`,
      text: `The host no longer lists most of what you have: ${someOf(changes.gone)}. That may be a fault of the host. Updating deletes them from storage, and from the folder unless you have changed them.`,
      yes: 'Drop them',
    }));
  if (!agreed) return false;
  const folder = folders.of(id);
  if (folder && !folder.granted) await folders.restore(folder);
  const members = await filesIn(storage, id);
  const { picks, drop } = planUpdate(earlier, collection, changes, picked);
  const outdated = new Set(drop);
  const stored = new Map(
    members.flatMap(({ download, path }) =>
      outdated.has(path) || isFreed(download) ? [] : [[path, download.key]],
    ),
  );
  // The same bytes under a newer commit's link stay the download that they are.
  const wanted = picked.filter(({ path, url }) => (stored.get(path) ?? keyOf(url)) === keyOf(url));
  const files = await missingFromFolder({ id, name }, wanted);
  if (signal.aborted) return false;

  await written.putPicks(id, picks);
  if (folder?.granted)
    await makeWay(disk, folder.folder, await prefixIn(written, folder, { id, name }), id, picks);
  if (files.length + members.length > 0) {
    await send('addGroup', { id, name, files, drop });
    view.sought = rowKey('group', id);
  } else if (folder?.granted)
    await settleFolder(
      { ...disk, storage },
      folder.folder,
      await prefixIn(written, folder, { id, name }),
      id,
    );
  const skipped = wanted.length - files.length;
  if (skipped > 0)
    notices.show({
      text: `Skipped ${counted(skipped, 'file')} that “${folder?.folder.name}” already holds.`,
    });
  return true;
}
