import { csvOf } from '../formats/csv';
import { safeName } from '../formats/file-name';
import { linkToShare, textToShare } from '../formats/link-secrets';
import { checksumOf, failsChecksum, type SavedCopy } from '../model/download';
import { stateOfGroup, type Group } from '../model/group';
import type { Problem } from '../model/problem';
import { currentLink } from '../model/sources';
import { isFinished } from '../model/status';
import type { RowFile } from './entry';

const HEADER = ['link', 'saved path', 'size', 'state', 'proof', 'hash', 'cause'];

/**
 * One line for each file, which Import reads back. The hash is the one that is expected, so that a retry is checked
 * against it; without one, it is the SHA-256 of a finished file. A site or a video, which is made from its
 * downloads, has one line.
 */
export function resultsCsv(
  files: readonly RowFile[],
  made: readonly Group[],
  causeOf: (problem: Problem) => string,
): Blob {
  const paths = savedPaths(files);
  const rows = files.map(({ download, path }, index) => {
    const { status, total, proof, sha256 } = download;
    const failedLate = !status.problem && failsChecksum(download);
    const finished = isFinished(status.state) && !failedLate;
    const checksum = checksumOf(download);
    const hash = checksum
      ? `${checksum.algorithm}:${checksum.hex}`
      : finished && sha256
        ? `sha256:${sha256}`
        : '';
    return [
      linkToShare(currentLink(download).url),
      paths[index] ?? path,
      // The length of a wrong file would condemn the right one.
      status.problem ? undefined : total,
      failedLate ? 'blocked' : status.state,
      finished ? proof : undefined,
      hash,
      failedLate
        ? 'The saved file does not match its checksum.'
        : status.problem && textToShare(causeOf(status.problem)),
    ];
  });
  return csvOf([HEADER, ...rows, ...made.map((group) => lineOf(group, causeOf))]);
}

/** The `/` that ends a site's path tells Import that it is no file. */
function lineOf(group: Group, causeOf: (problem: Problem) => string): (string | undefined)[] {
  const { id, name, crawl, video } = group;
  const problem = crawl?.problem ?? video?.trouble?.problem;
  const failed = crawl?.counts.failed;
  return [
    linkToShare(video?.link.url ?? crawl?.root ?? id),
    video ? video.prefix + name : `${safeName(name)}/`,
    undefined,
    stateOfGroup(group),
    undefined,
    undefined,
    problem
      ? textToShare(causeOf(problem))
      : failed
        ? `${failed} of the site’s addresses failed.`
        : undefined,
  ];
}

/** For `sha256sum -c`, in the folder that was saved to or in the unpacked ZIP. */
export function sha256Sums(files: readonly RowFile[]): string[] {
  const paths = savedPaths(files);
  return files.flatMap(({ download }, index) =>
    paths[index] && download.sha256 && !failsChecksum(download)
      ? `${download.sha256}  ${paths[index]}\n`
      : [],
  );
}

export function savedCopiesOf({ download, group }: Omit<RowFile, 'path'>): SavedCopy[] {
  return download.status.state === 'saved'
    ? (download.savedAs ?? []).filter((copy) => copy.group === group)
    : [];
}

/** A row may list a download under several paths, and then has as many copies. */
function savedPaths(files: readonly RowFile[]): (string | undefined)[] {
  const seen = new Map<string, number>();
  return files.map((file) => {
    const key = `${file.group} ${file.download.url}`;
    const index = seen.get(key) ?? 0;
    seen.set(key, index + 1);
    return savedCopiesOf(file)[index]?.path;
  });
}
