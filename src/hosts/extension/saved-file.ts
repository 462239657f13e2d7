import { storedBytes, type Download } from '../../model/download';
import { downloadWhen } from './download-items';

const MISSED_WITHIN_MS = 2000;

/**
 * The id of a row's saved file in the browser's own list, while that lists it and has not seen it go.
 * For the row of a `group`, give its downloads: any one of its files leads to the folder.
 */
export async function savedItemOf(
  downloads: readonly Download[],
  group?: string,
): Promise<number | undefined> {
  const copies = downloads.flatMap((download) =>
    (download.savedAs ?? []).filter((copy) => copy.group === group).map(({ path }) => ({ path, download })),
  );
  const [copy] = copies.sort((a, b) => a.path.split('/').length - b.path.split('/').length);
  if (!copy) return undefined;
  const items = await chrome.downloads.search({
    urlRegex: `^(blob:)?${location.origin}/`,
    state: 'complete',
    exists: true,
    orderBy: ['-startTime'],
    limit: 0,
  });
  // A group's file may be made of many downloads, and one that is fetched again has forgotten its size.
  const isSized = group === undefined && copy.download.status.state === 'saved';
  const size = isSized ? storedBytes(copy.download) : undefined;
  const fitting = items.filter(
    ({ filename, fileSize }) =>
      fileSize === (size ?? fileSize) && filename.replaceAll('\\', '/').endsWith(`/${copy.path}`),
  );
  // A file in a subfolder may have the same name.
  return fitting.toSorted((a, b) => a.filename.length - b.filename.length)[0]?.id;
}

/** False where the file is gone. The browser reports success at first, and finds that out only by trying. */
export async function reveal(id: number, how: 'open' | 'show'): Promise<boolean> {
  await chrome.downloads[how](id);
  return Boolean((await downloadWhen(id, ({ exists }) => !exists, MISSED_WITHIN_MS))?.exists);
}
