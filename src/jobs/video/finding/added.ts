import { splitExtension } from '../../../formats/files/file-name';
import type { Download, FileSpec } from '../../../model/download';
import { isVideo, stateOfGroup, type Group } from '../../../model/jobs/group';
import { isFinished } from '../../../model/status';

/** Without the videos that a row has finished. Their links may be signed anew each time, so page and name tell. */
export function unfinishedAmong(
  files: FileSpec[],
  rows: { downloads: Iterable<Download>; groups: Iterable<Group> },
): FileSpec[] {
  const idOf = ({ name = '', page }: Pick<FileSpec, 'name' | 'page'>): string => {
    const [stem] = splitExtension(name);
    // A lecture with a page of its own is the same one when a new one before it has changed its number.
    const hasOwnPage = page?.title !== undefined && page.url !== page.course?.url;
    return JSON.stringify([page?.course?.url, page?.url, hasOwnPage ? stem.replace(/^\d+ /, '') : stem]);
  };
  const finished = new Set([
    ...[...rows.downloads].filter(({ status }) => isFinished(status.state)).map(({ given }) => idOf(given)),
    ...[...rows.groups]
      .filter(isVideo)
      .filter((group) => isFinished(stateOfGroup(group)))
      .map(({ name, video }) => idOf({ name, page: video.page })),
  ]);
  return files.filter((file) => !finished.has(idOf(file)));
}
