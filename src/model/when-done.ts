// "Save when done": a save that begins while the file is still arriving, as one of the browser's own downloads.
import type { Download } from './download';
import { holdersOf } from './sharing';
import { isVagueName } from './vague-name';

/** The size from which that rule holds. */
export const SAVED_WHEN_DONE_FROM = 10_000_000;

/** Such a save makes one file, so the download must be wanted in one place only. */
export function canSaveWhenDone(download: Download): boolean {
  const { isPart, given, status } = download;
  return holdersOf(download).length === 1 && !isPart && !given.copies?.length && status.state !== 'saved';
}

/** No other automatic save may take it. */
export function savesWhenDone(download: Download): boolean {
  return download.given.saveWhenDone === 'asked' && canSaveWhenDone(download);
}

/** It is in the queue, and its server has yet to give its name and length. */
export function isUnanswered({ listed, version, status }: Download): boolean {
  return listed && !version && status.state === 'queued';
}

/** The browser names a file when its save begins, and the link gives no name that will do. */
export function awaitsName(download: Download): boolean {
  return (
    savesWhenDone(download) && isUnanswered(download) && !download.given.name && isVagueName(download.name)
  );
}
