import type { Group } from '../../model/jobs/group';
import { currentLink } from '../../model/sources';
import { subfolderOf } from '../../save/folder/subfolder';
import type { RowFile } from '../../jobs/entries/entry';
import { additions } from './destinations';
import { handToBrowser } from './destinations';
import { filesIn, ownFiles } from '../../jobs/entries/row-files';
import { resultsCsv, sha256Sums } from '../../save/results/results';
import { storage } from '../state/storage-reader';
import { library } from '../state/library.svelte';
import { notices } from '../state/notices.svelte';
import type { Row } from '../state/row';
import { causeOf } from '../../text/causes';
import { counted } from '../../text/units';
import { written } from './destinations';

/** A site or a video is made from its downloads, and is not a list of them. */
export const isList = (group: Group): boolean => group.kind === 'collection';
export const groupsOf = (rows: readonly Row[]): Group[] =>
  library.recordsOf(rows).filter((record) => 'tally' in record);

/** In the order of the list, with each group's files in its subfolder. */
export async function filesOfRows(rows: readonly Row[]): Promise<RowFile[]> {
  const lists = library.recordsOf(rows).map(async (record) => {
    if (!('tally' in record)) return ownFiles(record);
    if (!isList(record)) return [];
    const [files, subfolder] = await Promise.all([filesIn(storage, record.id), subfolderOf(written, record)]);
    return files.map((file) => ({ ...file, path: `${subfolder}/${file.path}` }));
  });
  return (await Promise.all(lists)).flat();
}

export async function exportResults(rows: readonly Row[]): Promise<void> {
  const made = groupsOf(rows).filter((group) => !isList(group));
  const given = { additions: await additions.all(), isWholeList: rows.length === library.rows.length };
  handToBrowser(resultsCsv(await filesOfRows(rows), made, causeOf, given), 'keepbytes-results.csv');
}

export async function exportSums(rows: readonly Row[]): Promise<void> {
  const files = (await filesOfRows(rows)).filter(({ download }) => download.status.state === 'saved');
  const lines = sha256Sums(files);
  if (lines.length > 0) handToBrowser(new Blob(lines), 'SHA256SUMS');
  if (lines.length < files.length || files.length === 0)
    notices.show({
      text: files.length
        ? `SHA256SUMS lacks ${counted(files.length - lines.length, 'file')} whose hash or place is not known, or that failed its checksum.`
        : 'SHA256SUMS lists saved files, and none of these is saved yet.',
    });
}

/** As they are, signatures included, since they are copied to be used. */
export async function copyLinks(rows: readonly Row[]): Promise<void> {
  const links = new Set((await filesOfRows(rows)).map(({ download }) => currentLink(download).url));
  for (const group of groupsOf(rows)) {
    const link = group.kind === 'site' ? group.crawl.root : group.kind === 'video' && group.link.url;
    if (link) links.add(link);
  }
  const text = await navigator.clipboard.writeText([...links].join('\n')).then(
    () => `Copied ${counted(links.size, 'link')}.`,
    () => 'The browser refused to copy. Export results has the links too.',
  );
  notices.show({ text });
}
