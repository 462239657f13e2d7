import { blobOf } from './entry';
import { fileDestination } from './file';
import type { Destination } from './save';

// The part of saving that needs a page. Each picker needs a click, and gives undefined when the user cancels.

/** It empties the file that is picked. */
export async function pickFile(suggestedName: string): Promise<Destination | undefined> {
  if (!canPickFile()) return browserDownloads;
  const handle = await window.showSaveFilePicker({ suggestedName }).catch(unlessCancelled);
  return handle && fileDestination(handle);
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
