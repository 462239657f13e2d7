import { sameBytes, type Bytes } from '../../model/bytes';
import type { PartialFile } from '../../model/command';
import { isFreed, isSavable, type Download, type Source } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { clipRanges, type Range } from '../../model/range';
import type { Context } from '../context';
import type { Reply, Tuning } from '../ports';
import type { Take } from './classify/verdict';
import { FROM_DISK, ingest, learnedFrom, type Delivery } from './ingest';
import { sample, samplePlaces } from './sample';
import { withDoubt } from './seams';
import { isUsable } from './sources';
import type { StoredDownload } from './stored-download';
import { Mismatch } from './write';

/** Zeros from this many on are taken for a place that another program had not yet written. */
const HOLE_BYTES = 4096;
/** Beyond this many runs of data the shortest are fetched again, which keeps the record small. */
const MOST_RUNS = 200;

/** Checks a partial file against the server and stores what it holds. Throws `changed` for another file's. */
export async function takeInPartial(
  context: Context,
  stored: StoredDownload,
  file: PartialFile,
  signal: AbortSignal,
): Promise<void> {
  if (isFreed(stored.download) || isSavable(stored.download)) return;
  const { state } = stored.download.status;
  stored.note({ event: { type: 'verify' } });
  try {
    const runs = await runsOfData(file, context.tuning, signal);
    const lessons = await checkAgainstServer(context, stored.download, file, runs, signal);
    stored.log(`Taking in a partial file of ${file.size} bytes`);
    // A command may have changed the download while the server was being asked.
    await stored.update((download) => {
      const learned = lessons.reduce(taught, download);
      return { ...learned, ...(runs.length && { joined: true, doubts: withDoubt(learned, 'from-file') }) };
    });
    for (const asked of runs)
      await ingest(context, stored, {
        asked,
        source: FROM_DISK,
        reply: replyOf(file, asked, context.tuning, signal),
      });
  } catch (error) {
    stored.note({ event: { type: state === 'paused' ? 'pause' : 'requeue' } });
    throw error instanceof Mismatch ? new ProblemError({ kind: 'changed', evidence: 'bytes' }) : error;
  }
  await stored.update({ event: { type: 'requeue' } });
}

type Lesson = Pick<Delivery, 'reply' | 'source'> & { take: Take };

function taught(download: Download, { take, ...delivery }: Lesson): Download {
  return { ...download, ...learnedFrom(download, delivery, take) };
}

/** Returns what the server's replies taught. */
async function checkAgainstServer(
  context: Context,
  known: Download,
  file: PartialFile,
  runs: Range[],
  signal: AbortSignal,
): Promise<Lesson[]> {
  const lessons: Lesson[] = [];
  let download = known;
  const index = Math.max(0, download.sources.findIndex(isUsable));
  // The first request is for everything, which shows the length even where Content-Range is hidden.
  for (const range of [{ start: 0, end: Infinity }, ...samplePlaces(runs, context.tuning)]) {
    const { take, reply, bytes } = await sample(
      context,
      download,
      download.sources[index] as Source,
      range,
      signal,
    );
    const lesson = { take, reply, source: index };
    lessons.push(lesson);
    download = taught(download, lesson);
    if (file.size > (download.total ?? Infinity))
      throw new ProblemError({ kind: 'changed', evidence: 'length' });
    if (!bytes) break;
    for (const { start, end } of clipRanges(runs, { start: range.start, end: range.start + bytes.length })) {
      const sent = bytes.subarray(start - range.start, end - range.start);
      if (!sameBytes(sent, await read(file, { start, end })))
        throw new ProblemError({ kind: 'changed', evidence: 'bytes' });
    }
  }
  return lessons;
}

/** The file without its holes. */
async function runsOfData(file: PartialFile, { chunk }: Tuning, signal: AbortSignal): Promise<Range[]> {
  const runs: Range[] = [];
  let run: Range | undefined;
  for (let offset = 0; offset < file.size; offset += chunk) {
    signal.throwIfAborted();
    const bytes = await read(file, { start: offset, end: Math.min(file.size, offset + chunk) });
    for (let at = 0; at < bytes.length; at++) {
      if (!bytes[at]) continue;
      if (!run || offset + at - run.end >= HOLE_BYTES)
        runs.push((run = { start: !run && offset + at < HOLE_BYTES ? 0 : offset + at, end: 0 }));
      // No hole fits between this byte and another that is close enough, so the bytes between are skipped.
      while (bytes[at + HOLE_BYTES - 1]) at += HOLE_BYTES - 1;
      run.end = offset + at + 1;
    }
  }
  const longest = runs.sort((a, b) => b.end - b.start - (a.end - a.start)).slice(0, MOST_RUNS);
  return longest.sort((a, b) => a.start - b.start);
}

function replyOf(file: PartialFile, range: Range, { chunk }: Tuning, signal: AbortSignal): Reply {
  let position = range.start;
  return {
    status: 206,
    url: 'file:',
    route: 'direct',
    showsAllHeaders: true,
    header: () => undefined,
    async read() {
      signal.throwIfAborted();
      const next = { start: position, end: Math.min(range.end, position + chunk) };
      position = next.end;
      return next.end > next.start ? read(file, next) : undefined;
    },
  };
}

async function read(file: PartialFile, { start, end }: Range): Promise<Bytes> {
  const buffer = await file
    .slice(start, end)
    .arrayBuffer()
    .catch(() => {
      throw new ProblemError({
        kind: 'unusable-entry',
        detail:
          'The partial file could not be read. Stop the program that is writing it, and choose it again.',
      });
    });
  return new Uint8Array(buffer);
}
