import { storedBytes, type Download } from '../../model/download';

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
  // A group's file may be made of many downloads.
  const size = group === undefined ? storedBytes(copy.download) : undefined;
  const fitting = items.filter(
    ({ filename, fileSize }) =>
      fileSize === (size ?? fileSize) && filename.replaceAll('\\', '/').endsWith(`/${copy.path}`),
  );
  // A file in a subfolder may have the same name.
  return fitting.toSorted((a, b) => a.filename.length - b.filename.length)[0]?.id;
}
