import { csvOf } from '../../formats/lists/tables/csv';
import { safeName } from '../../formats/files/file-name';
import { linkToShare, mistypedToShare, textToShare, withoutKeysOf } from '../../formats/links/link-secrets';
import { parseUrl } from '../../formats/links/url';
import { checksumOf, failsChecksum, type SavedCopy } from '../../model/download';
import { stateOfGroup, type Group } from '../../model/jobs/group';
import { groupBy } from '../../lib/group-by';
import { keyOf } from '../../model/link';
import type { Problem } from '../../model/problem';
import { currentLink } from '../../model/sources';
import { isFinished } from '../../model/status';
import type { RowFile } from '../../jobs/entries/entry';
import { inGivenOrder, type KnownRow, type Mention } from './given-links';
import type { Addition } from '../../model/addition';
import { rowKey } from '../../model/row';

const HEADER = ['link', 'saved path', 'size', 'state', 'proof', 'hash', 'cause', 'file'] as const;

/** Nothing in it is masked yet. `links` are all those whose keys may have found their way into its cells. */
type Line = Partial<Record<(typeof HEADER)[number], string | number>> & { link: string; links: string[] };
type ResultRow = KnownRow & { lines: Line[] };
type CauseOf = (problem: Problem) => string;

/**
 * A line for each link that was given, in that order, which Import reads back. A collection has one for each of its
 * files, and a site or a video, which is made from its downloads, has one in all.
 */
export function resultsCsv(
  files: readonly RowFile[],
  made: readonly Group[],
  causeOf: CauseOf,
  { additions, isWholeList }: { additions: readonly Addition[]; isWholeList: boolean },
): Blob {
  const rows = [...rowsOfFiles(files, causeOf), ...made.map((group) => rowOfMade(group, causeOf))];
  const mentions = inGivenOrder(rows, additions, isWholeList);
  const last = new Map(mentions.map((mention) => [mention.row, mention]));
  const times = new Map<ResultRow, number>();
  const cells = mentions.flatMap((mention) => {
    const { row, link } = mention;
    if (!row) return [cellsOfUnused(mention, causeOf)];
    const before = times.get(row) ?? 0;
    times.set(row, before + 1);
    // A collection's link, given again, updates it.
    if (!row.isDownload) return before > 0 ? [] : row.lines.map(cellsOf);
    // A link that is listed under several paths has a line for each.
    const own = row.lines.slice(before, last.get(row) === mention ? undefined : before + 1);
    const lines = own.length > 0 ? own : row.lines.slice(0, 1).map(repeated);
    return lines.map((line) => cellsOf(link ? { ...line, link, links: [link, ...line.links] } : line));
  });
  return csvOf([HEADER, ...cells]);
}

function repeated(line: Line): Line {
  return { ...line, cause: sentences(line.cause, 'The same file as on an earlier line.') };
}

function sentences(...parts: (string | number | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

function cellsOf(line: Line): (string | number | undefined)[] {
  const mask = withoutKeysOf(line.links);
  const masked = (cell: string | number = ''): string => mask(String(cell));
  const shared = {
    ...line,
    link: linkToShare(line.link),
    'saved path': masked(line['saved path']),
    cause: masked(line.cause),
    file: masked(line.file),
  };
  return HEADER.map((title) => shared[title]);
}

function cellsOfUnused({ link = '', problem }: Mention<ResultRow>, causeOf: CauseOf): (string | undefined)[] {
  const shared = parseUrl(link)?.host ? linkToShare(link) : mistypedToShare(link);
  const cause = problem
    ? textToShare(causeOf('text' in problem ? { ...problem, text: shared } : problem))
    : 'It was not started, or its files were picked as links of their own.';
  const cells: Partial<Record<string, string>> = { link: shared, state: 'not added', cause };
  return HEADER.map((title) => cells[title]);
}

function rowsOfFiles(files: readonly RowFile[], causeOf: CauseOf): ResultRow[] {
  const copies = savedCopies(files);
  const entries = files.map((file, index) => ({ ...file, line: lineOf(file, copies[index], causeOf) }));
  // A folder's link may be both a collection's id and the key of a row that still asks what to pick.
  const rows = groupBy(entries, ({ group, download }) =>
    group ? rowKey('group', group) : rowKey('download', download.key),
  );
  return [...rows.values()].flatMap((own) =>
    own.slice(0, 1).map(({ group, download: { key, addedAt, sources } }) => ({
      id: group ?? key,
      addedAt,
      isDownload: !group,
      replacements: group ? [] : sources.flatMap(({ url, replacement }) => (replacement ? keyOf(url) : [])),
      lines: own.map(({ line }) => line),
    })),
  );
}

/** The hash is the one that is expected, so that a retry is checked against it; without one, a finished file's SHA-256. */
function lineOf({ download, path }: RowFile, copy: SavedCopy | undefined, causeOf: CauseOf): Line {
  const { status, total, proof, sha256, sources } = download;
  // A further version of an address has a number in its key, which is no part of the link.
  const link = keyOf(download.key);
  const failedLate = !status.problem && failsChecksum(download);
  const finished = isFinished(status.state) && !failedLate;
  const checksum = checksumOf(download) ?? (finished && sha256 && { algorithm: 'sha256', hex: sha256 });
  const isReplaced = sources.some(({ replacement }) => replacement);
  return {
    link,
    links: sources.flatMap(({ url, resolvedUrl }) => (resolvedUrl ? [url, resolvedUrl] : url)),
    'saved path': copy && (copy.in ? `${copy.in}/${copy.path}` : copy.path),
    // The length of a wrong file would condemn the right one.
    size: status.problem ? undefined : total,
    state: failedLate ? 'blocked' : status.state,
    proof: finished ? proof : undefined,
    hash: checksum ? `${checksum.algorithm}:${checksum.hex}` : undefined,
    cause: sentences(
      failedLate && 'The saved file does not match its checksum.',
      status.problem && textToShare(causeOf(status.problem)),
      isReplaced && `The link was replaced by ${linkToShare(currentLink(download).url)}`,
    ),
    file: path,
  };
}

/** The `/` that ends a site's name tells Import that it is no file. */
function rowOfMade(group: Group, causeOf: CauseOf): ResultRow {
  const { id, addedAt, name } = group;
  const { problem } = group.status;
  const crawl = group.kind === 'site' ? group.crawl : undefined;
  const video = group.kind === 'video' ? group.video : undefined;
  const failed = crawl?.counts.failed;
  const link = crawl?.root ?? (video ? group.link.url : keyOf(group.link.url));
  const state = stateOfGroup(group);
  const file = video ? video.prefix + name : `${safeName(name)}/`;
  const cause = problem
    ? textToShare(causeOf(problem))
    : failed
      ? `${failed} of the site’s addresses failed.`
      : '';
  const line = {
    link,
    links: [link],
    'saved path': state !== 'saved' ? '' : video ? file : group.savedIn,
    state,
    cause,
    file,
  };
  return { id, addedAt, isDownload: false, replacements: [], lines: [line] };
}

/** For `sha256sum -c`, in the folder that was saved to or in the unpacked ZIP. */
export function sha256Sums(files: readonly RowFile[]): string[] {
  const paths = savedCopies(files).map((copy) => copy?.path);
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
function savedCopies(files: readonly RowFile[]): (SavedCopy | undefined)[] {
  const seen = new Map<string, number>();
  return files.map((file) => {
    const key = `${file.group} ${file.download.key}`;
    const index = seen.get(key) ?? 0;
    seen.set(key, index + 1);
    return savedCopiesOf(file)[index];
  });
}
