// Following the entries of the browser's own list of downloads.
export type Item = chrome.downloads.DownloadItem;

/** The browser names a download within moments, unless it waits for the user to say where it goes. */
export const UNASKED_MS = 1000;

export function nameOf({ filename }: Item): string {
  return filename.split(/[/\\]/).at(-1)!;
}

export function folderOf(item: Item): string {
  return item.filename.slice(0, -nameOf(item).length);
}

export function hasEnded({ state }: Item): boolean {
  return state !== 'in_progress';
}

/** Chromium lists a download before it has a name. */
export function whenNamed(id: number, withinMs?: number): Promise<Item | undefined> {
  return downloadWhen(id, (item) => item.filename !== '' || hasEnded(item), withinMs);
}

/** Takes away a download that the extension began, with whatever file it has made. */
export async function discard(id: number): Promise<void> {
  await chrome.downloads.cancel(id).catch(() => undefined);
  if ((await downloadWhen(id, hasEnded))?.state === 'complete') await chrome.downloads.removeFile(id);
  await chrome.downloads.erase({ id });
}

/** One of the browser's downloads, once `isReady` holds of it or the time is up. Undefined when it has left the list. */
export async function downloadWhen(
  id: number,
  isReady: (item: Item) => boolean = () => true,
  withinMs?: number,
): Promise<Item | undefined> {
  const { onChanged, onErased } = chrome.downloads;
  let wake = (): void => {};
  const hear = (about: number | { id: number }): void => {
    if ((typeof about === 'number' ? about : about.id) === id) wake();
  };
  const giveUp = (): void => {
    isReady = () => true;
    wake();
  };
  const timer = withinMs === undefined ? undefined : setTimeout(giveUp, withinMs);
  onChanged.addListener(hear);
  onErased.addListener(hear);
  try {
    for (;;) {
      const changed = new Promise<void>((resolve) => (wake = resolve));
      const [item] = await chrome.downloads.search({ id });
      if (!item || isReady(item)) return item;
      await changed;
    }
  } finally {
    clearTimeout(timer);
    onChanged.removeListener(hear);
    onErased.removeListener(hear);
  }
}
