/** Where one file goes: a file that the user picked, or the browser's own downloads where there is no picker. */
export type Destination = FileSystemFileHandle | 'browser';

/** Undefined when the user cancels. It needs a user gesture, and empties the file that is picked. */
export async function pickDestination(suggestedName: string): Promise<Destination | undefined> {
  if (typeof window.showSaveFilePicker !== 'function') return 'browser';
  return unlessCancelled(window.showSaveFilePicker({ suggestedName }));
}

export function canPickFolder(): boolean {
  return typeof window.showDirectoryPicker === 'function';
}

export function pickFolder(): Promise<FileSystemDirectoryHandle | undefined> {
  return unlessCancelled(window.showDirectoryPicker({ id: 'keepbytes', mode: 'readwrite' }));
}

/** After a failed save, the empty file that the picker made would pass for the download. */
export async function discardIfEmpty(destination: Destination): Promise<void> {
  if (destination === 'browser') return;
  const handle: FileSystemFileHandle & { remove?(): Promise<void> } = destination;
  try {
    if ((await handle.getFile()).size === 0) await handle.remove?.();
  } catch {
    // The failure of the save is the one to report.
  }
}

const URL_LIFE_MS = 10 * 60_000;

/** Whether the browser then saves it cannot be seen. */
export function handToBrowser(blob: Blob, name: string): void {
  // Under this type the browser neither adds an extension nor shows the content as a page of the app's origin.
  const href = URL.createObjectURL(new Blob([blob], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
}

export function isCancellation(error: unknown): boolean {
  return error instanceof DOMException && error.name === 'AbortError';
}

async function unlessCancelled<Handle>(picking: Promise<Handle>): Promise<Handle | undefined> {
  try {
    return await picking;
  } catch (error) {
    if (isCancellation(error)) return undefined;
    throw error;
  }
}
