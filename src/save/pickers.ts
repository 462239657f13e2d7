import type { StorageReader } from '../storage/storage';
import { blobOf } from './entry';
import { fileDestination } from './file';
import { reserveName, unusedName } from './picked-names';
import type { Destination } from './save';

// The part of saving that needs a page. Each picker needs a click, and gives undefined when the user cancels.

export interface Content {
  /** The same for the same bytes, which may then be offered their earlier name. */
  id?: string;
  /** Nothing is freed after this save, so the file will be no only copy. */
  staysStored?: boolean;
}

/** It empties the file that is picked, so it never offers the name of an earlier save that may be an only copy. */
export async function pickFile(
  storage: StorageReader,
  wanted: string,
  { id, staysStored }: Content = {},
): Promise<Destination | undefined> {
  if (!canPickFile()) return browserDownloads;
  // Saving is the way out of a full quota, so it goes on without the record of names.
  const suggestedName = await unusedName(storage, wanted, id).catch(() => wanted);
  const handle = await window.showSaveFilePicker({ suggestedName }).catch(unlessCancelled);
  if (!handle) return undefined;
  const file = fileDestination(handle);
  const release = staysStored ? undefined : await reserveName(handle.name, id).catch(() => undefined);
  return {
    ...file,
    async abandon() {
      // The failure may have come after the file was written.
      if ((await handle.getFile()).size === 0) await release?.();
      await file.abandon?.();
    },
  };
}

export function canPickFile(): boolean {
  return typeof window.showSaveFilePicker === 'function';
}

export function canPickFolder(): boolean {
  return typeof window.showDirectoryPicker === 'function';
}

export function pickFolder(): Promise<FileSystemDirectoryHandle | undefined> {
  return window.showDirectoryPicker({ id: 'keepbytes', mode: 'readwrite' }).catch(unlessCancelled);
}

/** A page cannot see whether the browser then saves the file. */
export const browserDownloads: Destination = {
  confirms: false,
  async write(entry, watch) {
    const name = entry.path.split('/').at(-1)!;
    handToBrowser(await blobOf(entry, watch), name);
    return name;
  },
};

const URL_LIFE_MS = 10 * 60_000;

export function handToBrowser(blob: Blob, name: string): void {
  // Under this type the browser neither adds an extension nor shows the content as a page of the app's origin.
  const href = URL.createObjectURL(new Blob([blob], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
}

function unlessCancelled(error: unknown): undefined {
  if (!(error instanceof DOMException && error.name === 'AbortError')) throw error;
}
