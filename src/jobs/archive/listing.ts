import { missingIn, readBytes } from '../../engine/read/read';
import { untilReady, type Waiting } from '../../engine/read/waiting';
import { unusable } from '../../formats/unusable';
import { KiB } from '../../lib/bytes';
import { addRange, type Range, type RangeSet } from '../../lib/range';
import type { Download } from '../../model/download';
import type { ArchiveListing } from '../../model/jobs/archive';
import { ProblemError } from '../../model/problem';
import { idOf } from '../entries/entry';
import { ArchiveBytes, readDirectory } from './directory';

/** A ZIP's end record lies in its last 64 KiB, and a small directory with it. One request brings them all. */
const TAIL = 128 * KiB;
/** The directory is read in one piece, and its size is the server's word. This holds two million members. */
const LARGEST_DIRECTORY = 256 * KiB * KiB;

export interface Asking extends Waiting {
  /** Has these ranges of the download fetched, in place of those asked before. */
  ask(ranges: Range[]): Promise<void>;
}

/** Lists a ZIP that may be unfinished or paused. Only its directory is fetched for that. */
export async function listArchive(asking: Asking, archive: Download): Promise<ArchiveListing> {
  try {
    const download =
      archive.total === undefined ? await fetched(asking, archive, { start: 0, end: 1 }) : archive;
    const { key, name, total } = download;
    if (total === undefined) throw noParts('does not say how long the file is');
    let directory: RangeSet = [];
    const bytes = new ArchiveBytes(total, async (range) => {
      if (range.end - range.start > LARGEST_DIRECTORY)
        throw unusable('This ZIP’s directory is too large to look inside. Download the whole file.');
      directory = addRange(directory, range);
      const tail = { start: Math.max(0, Math.min(range.start, total - TAIL)), end: total };
      return readBytes(
        asking.storage,
        await fetched(asking, download, range.end > total - TAIL ? tail : range),
        range,
      );
    });
    const { members, leftOut, digest } = await readDirectory(bytes);
    const [first] = leftOut;
    if (!members.length)
      throw unusable(
        first
          ? `Nothing in this ZIP can be unpacked here: ${first.path} ${first.reason}. Download the whole file.`
          : 'This ZIP holds no files.',
      );
    const listed = members.map(({ index, path, ownPath, executable, size, crc, modified, start, end }) => ({
      ...{ index, path, size, crc, modified },
      ...(ownPath && { ownPath }),
      ...(executable && { executable }),
      start,
      end,
    }));
    return { key, name, fetching: idOf(download), digest, members: listed, leftOut, directory };
  } finally {
    await asking.ask([]);
  }
}

/** The record once it holds the range, and the file's length if the server tells it. */
async function fetched(asking: Asking, download: Download, range: Range): Promise<Download> {
  await asking.ask([range]);
  return untilReady(asking, download, (now) => {
    const { status, total, sources } = now;
    const isHeld = !missingIn(now, range).length;
    if (isHeld && (total !== undefined || status.state === 'paused')) return true;
    if (status.state === 'blocked') throw new ProblemError(status.problem);
    if (status.state === 'paused') throw unusable('The download was paused. Look inside again.');
    const ways = sources
      .filter((one) => !one.dropped && !one.replaced)
      .map(({ ranges }) => ranges ?? 'parallel');
    if (ways.length > 0 && !ways.includes('parallel')) throw noParts('does not serve ranges');
    return false;
  });
}

function noParts(why: string): ProblemError {
  return unusable(
    `This server ${why}, so parts of the ZIP cannot be fetched. Download it whole, then look inside.`,
  );
}
