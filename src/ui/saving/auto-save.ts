import { storedBytes, type Download } from '../../model/download';
import { AutoSave } from '../../save/auto-save';
import { collectionDestination } from '../../save/collection/folder';
import { DamagedError } from '../../model/read-errors';
import { folderDestination } from '../../save/folder/destination';
import { segmentsOf } from '../../formats/files/paths';
import type { Destination } from '../../save/save';
import { send } from '../client/send';
import { storage } from '../state/storage-reader';
import { library } from '../state/library.svelte';
import { notices } from '../state/notices.svelte';
import { rowKey } from '../state/row';
import { reportSaveFailure, staysUnsaved, wasOvertaken } from './failure';
import { folders } from './folders.svelte';
import { prefixIn } from '../../save/folder/subfolder';
import { inTheWay } from './in-the-way.svelte';
import { saves } from './saves.svelte';
import { FolderError, type Folder } from '../../storage/folder';
import { disk, written } from './destinations';
import { clock } from '../../hosts/browser/worker/platform';

const keyOf = ({ key }: Pick<Download, 'key'>): string => rowKey('download', key);

/** Saves finished files to the chosen folders. */
export const autoSave = new AutoSave({
  storage,
  saved: (input) => send('saved', input),

  locks: navigator.locks,
  clock,

  async placeOf(group) {
    const folder = folders.of(group?.id);
    if (!folder?.granted) return undefined;
    if (group?.kind !== 'collection') return { destination: tellingOfNewNames(folder.folder), prefix: '' };
    return {
      destination: askingToReplace(folder.folder, group.id),
      prefix: await prefixIn(written, folder, group),
    };
  },

  async aroundVideo(group, work) {
    const key = rowKey('group', group.id);
    if (saves.held.has(key)) return;
    await saves.run(key, group.tally.stored, (watch) =>
      work(watch).catch((error) => (watch.signal.aborted ? undefined : Promise.reject(error))),
    );
  },

  async around(download, work) {
    const key = keyOf(download);
    if (saves.held.has(key)) return;
    if (!download.listed) return saves.beside(rowKey('group', download.groups[0] ?? ''), work);
    // Locked until it is recorded as saved, so that a save by hand cannot come between.
    if (folders.of()?.granted || download.groups.length > 0)
      await saves.alone(key, async () => saves.held.has(key) || saves.show(key, storedBytes(download), work));
  },

  async failed(download, error) {
    // It was cancelled.
    if (saves.held.has(keyOf(download)) || (await wasOvertaken(error))) return;
    // A lapsed permission has its own banner, and allowing it takes the file up again.
    const refused = error instanceof FolderError && error.failure === 'not-allowed';
    if (refused && (await folders.lapsed([undefined, ...download.groups]))) return;
    if (!(error instanceof DamagedError)) {
      saves.held.add(keyOf(download));
      folders.stuck = true;
    }
    const key = download.listed ? keyOf(download) : rowKey('group', download.groups[0] ?? '');
    await reportSaveFailure(download.name, error, {
      action: { label: 'Try again', run: saveFinished },
      while: staysUnsaved(key),
    });
  },
});

library.onNews(({ downloads, removed }) => {
  for (const key of removed) saves.held.delete(keyOf({ key }));
  const complete = downloads.filter(({ status }) => status.state === 'complete');
  if (folders.all.length > 0 && complete.length > 0) void autoSave.enqueue(complete);
});

/** Takes up every finished file, as when a folder has been chosen or allowed. */
export async function saveFinished(): Promise<void> {
  saves.held.clear();
  folders.stuck = false;
  inTheWay.paths.clear();
  void autoSave.enqueue(await storage.downloadsIn(['complete']));
}

function askingToReplace(root: Folder, group: string): Destination {
  const folder = collectionDestination(disk, root, group, (path) => inTheWay.takeAgreement(group, path));
  return {
    ...folder,
    async write(entry, watch) {
      const given = await folder.write(entry, watch);
      if (given === undefined) inTheWay.note(group, entry.path);
      return given;
    },
  };
}

function tellingOfNewNames(root: Folder): Destination {
  const folder = folderDestination(disk, root);
  return {
    ...folder,
    async write(entry, watch) {
      const given = await folder.write(entry, watch);
      if (given !== segmentsOf(entry.path).join('/'))
        notices.show({
          text: `${entry.path} was saved as “${given}”: its name was taken, or refused.`,
          kind: 'renamed',
        });
      return given;
    },
  };
}
