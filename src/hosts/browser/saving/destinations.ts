import { blobOf } from '../../../lib/content';
import type { Destinations } from '../../../save/destinations';
import type { Destination } from '../../../save/save';
import type { Folder } from '../../../storage/folder';
import { idbWritten } from '../../../storage/idb/written';
import type { BrowserFolder } from './folder';
import { idOf, openRemembered } from './folder-store';

const WRITING = { mode: 'readwrite' } as const;
const URL_LIFE_MS = 10 * 60_000;

/** A page cannot see whether the browser then saves the file. */
const downloads: Destination = {
  confirms: false,
  async write(entry, watch) {
    const name = entry.path.split('/').at(-1)!;
    // Under this type the browser neither adds an extension nor shows the content as a page of the app's origin.
    const blob = new Blob([await blobOf(entry, watch)], { type: 'application/octet-stream' });
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
    return name;
  },
};

async function folderOf(handle: FileSystemDirectoryHandle): Promise<Folder> {
  const [{ BrowserFolder }, id] = await Promise.all([import('./folder'), idOf(handle)]);
  return new BrowserFolder(handle, id);
}

const handleOf = (folder: Folder): FileSystemDirectoryHandle => (folder as BrowserFolder).handle;

function unlessCancelled(error: unknown): undefined {
  if (!(error instanceof DOMException && error.name === 'AbortError')) throw error;
}

/** Where a page can save. */
export function browserDestinations(): Destinations {
  const channel = new BroadcastChannel('keepbytes-folders');
  return {
    written: idbWritten(),
    downloads,
    canPickFile: () => typeof window.showSaveFilePicker === 'function',
    canPickFolder: () => typeof window.showDirectoryPicker === 'function',
    async pickFile(suggestedName) {
      // Before the picker, which empties the file.
      const { pickedFile } = await import('./file');
      const handle = await window.showSaveFilePicker({ suggestedName }).catch(unlessCancelled);
      return handle && pickedFile(handle);
    },
    async pickFolder() {
      const handle = await window.showDirectoryPicker({ id: 'keepbytes', ...WRITING }).catch(unlessCancelled);
      return handle && folderOf(handle);
    },
    async remembered() {
      const stored = await (await openRemembered()).getAll('folders');
      return Promise.all(
        stored.map(async ({ key, handle, shared }) => ({
          key,
          shared,
          folder: await folderOf(handle),
          granted: (await handle.queryPermission(WRITING)) === 'granted',
        })),
      );
    },
    async remember(key, folder, shared) {
      const db = await openRemembered();
      await (folder
        ? db.put('folders', { key, handle: handleOf(folder), shared })
        : db.delete('folders', key));
      channel.postMessage('changed');
    },
    async allow(folder) {
      await handleOf(folder).requestPermission(WRITING);
      channel.postMessage('changed');
    },
    onChange: (listener) => channel.addEventListener('message', () => listener()),
  };
}
