import { missingIn, readBytes } from '../../engine/read/read';
import { unusable } from '../../formats/unusable';
import { MiB, type Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import { isFreed, type Download } from '../../model/download';
import { ARCHIVE_CHANGED } from '../../model/jobs/archive';
import type { ArchiveGroup } from '../../model/jobs/group';
import { ProblemError } from '../../model/problem';
import type { StorageReader } from '../../storage/storage';
import type { Entry, EntryOptions } from '../entries/entry';
import { filesIn } from '../entries/row-files';
import { ArchiveBytes, readDirectory, type Directory } from './directory';

/** zip.js reads in small steps, and storage checks a whole chunk for each. So some longer windows are kept. */
const WINDOWS = { count: 12, bytes: 4 * MiB };

const NOT_HERE = 'Not all of these files are here yet. Save them once they are complete.';

/** The picked members, each unpacked as it is read, and held to its CRC and size. */
export async function archiveEntries(
  storage: StorageReader,
  job: ArchiveGroup,
  { prefix = '', onDamaged }: EntryOptions,
): Promise<Entry[]> {
  const [{ download } = {}] = await filesIn(storage, job.id);
  const { members: picked, digest } = job.selection;
  if (download && isFreed(download)) throw unusable('The ZIP has been saved, and is no longer stored here.');
  if (download?.total === undefined) throw unusable(NOT_HERE);
  const bytes = new ArchiveBytes(download.total, windowedReader(storage, download));
  // These bytes were a directory when the files were picked.
  const directory = await readDirectory(bytes).catch((error: unknown) => {
    if (bytes.failure) throw error;
  });
  if (directory?.digest !== digest) throw new ProblemError(ARCHIVE_CHANGED);
  const byIndex = new Map(directory.members.map((member) => [member.index, member]));
  return picked
    .flatMap(({ start, end }) => Array.from({ length: end - start }, (_, step) => byIndex.get(start + step)!))
    .sort((a, b) => a.start - b.start)
    .map((member) => ({
      path: prefix + member.path,
      size: member.size,
      id: `${job.id} ${job.addedAt} ${digest} ${member.index}`,
      read: () => unpacked(bytes, member),
      isLeftOutFor(error) {
        const isDamaged = !bytes.failure && error instanceof ProblemError;
        if (isDamaged) onDamaged?.(member.path);
        return isDamaged && Boolean(onDamaged);
      },
    }));
}

async function* unpacked(
  bytes: ArchiveBytes,
  { entry, path, size }: Directory['members'][number],
): AsyncGenerator<Bytes> {
  let pipe!: TransformStreamDefaultController<Bytes>;
  const { readable, writable } = new TransformStream<Bytes, Bytes>({ start: (made) => void (pipe = made) });
  // The stream ends only once the library has passed its checks.
  entry.getData(writable, { checkCrc32: true, preventClose: true }).then(
    () => pipe.terminate(),
    (error: unknown) => pipe.error(error),
  );
  const reader = readable.getReader();
  try {
    let length = 0;
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      length += next.value.length;
      if (length > size) throw new Error('longer than its stated size');
      yield next.value;
    }
    if (length < size) throw new Error('shorter than its stated size');
  } catch (error) {
    throw bytes.causeOf(error, `${path} is damaged in the ZIP, and was not saved`);
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

function windowedReader(storage: StorageReader, download: Download): (range: Range) => Promise<Bytes> {
  let windows: (Range & { bytes: Promise<Bytes> })[] = [];
  return async ({ start, end }) => {
    let window = windows.find((one) => one.start <= start && end <= one.end);
    if (!window) {
      const ahead = Math.max(end, start + WINDOWS.bytes);
      const range = { start, end: missingIn(download, { start, end: ahead })[0]?.start ?? ahead };
      if (range.end < end) throw unusable(NOT_HERE);
      window = { ...range, bytes: readBytes(storage, download, range) };
    }
    windows = [window, ...windows.filter((other) => other !== window)].slice(0, WINDOWS.count);
    return (await window.bytes).slice(start - window.start, end - window.start);
  };
}
