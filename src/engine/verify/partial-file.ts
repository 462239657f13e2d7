import { unusable } from '../../formats/unusable';
import { sameBytes, type Bytes } from '../../lib/bytes';
import type { PartialFile } from '../../model/command';
import { isFreed, isSavable, type Download, type Source } from '../../model/download';
import { withDoubt } from '../../model/evidence';
import { ProblemError, problemOf } from '../../model/problem';
import { addRange, clipRanges, prefixOf, type Range } from '../../lib/range';
import type { Context } from '../context';
import type { Tuning } from '../ports';
import type { Take } from '../ingest/classify/verdict';
import { readAgain } from '../stored/coverage';
import { learnedFrom, type Delivery } from '../ingest/ingest';
import { maySpendLink, sample, sampleAndHold, samplePlaces, type Sample } from './sample';
import { SeamEvidence } from '../ingest/seams';
import { isUsable } from '../stored/sources';
import type { StoredDownload } from '../stored/stored-download';
import { Mismatch, writeChunk } from '../ingest/write';

/** Zeros from this many on are taken for a place that another program had not yet written. */
const HOLE_BYTES = 4096;
/** Beyond this many runs of data the shortest are fetched again, which bounds the record and the requests. */
const MOST_RUNS = 10_000;
/** In place of a source's index. */
const FROM_DISK = -1;

/** Checks a partial file against the server and stores what it holds. Throws `changed` for another file's. */
export async function takeInPartial(
  context: Context,
  stored: StoredDownload,
  file: PartialFile,
  paused: boolean,
  signal: AbortSignal,
): Promise<void> {
  if (isFreed(stored.download) || isSavable(stored.download)) return;
  const { state } = stored.download.status;
  stored.note({ event: { type: 'verify' } });
  try {
    const runs = await runsOfData(file, context.tuning, signal);
    const samples = await checkAgainstServer(context, stored.download, file, runs, !paused, signal).catch(
      (error: unknown) => {
        // A server that cannot be asked now must not cost the user the file.
        if (signal.aborted || ['changed', 'unusable-entry', 'internal'].includes(problemOf(error).kind))
          throw error;
      },
    );
    stored.log(`Taking in a partial file of ${file.size} bytes`);
    // A command may have changed the download while the server was being asked.
    await stored.update((download) => {
      const learned = (samples ?? []).reduce((known, sampled) => taught(context, known, sampled), download);
      return { ...learned, ...(runs.length && { joined: true, doubts: withDoubt(learned, 'from-file') }) };
    });
    await storeRuns(context, stored, file, runs, signal);
    // The transfer then compares the same samples, as soon as the server answers.
    // A reply from the very first byte would be read on through all that the file holds, so that byte is left out.
    const pastStart = clipRanges(runs, { start: context.tuning.overlap + 1, end: Infinity });
    if (!samples)
      await stored.update(({ suspect }) =>
        readAgain(
          samplePlaces(pastStart.length ? pastStart : runs, context.tuning).reduce(addRange, suspect),
        ),
      );
  } catch (error) {
    stored.note({ event: { type: state === 'paused' ? 'pause' : 'requeue' } });
    throw error instanceof Mismatch ? new ProblemError({ kind: 'changed', evidence: 'bytes' }) : error;
  }
  await stored.update({ event: { type: paused ? 'pause' : 'requeue' } });
}

type Sampled = Pick<Delivery, 'reply' | 'source'> & { take: Take };

function taught(context: Context, download: Download, { take, ...delivery }: Sampled): Download {
  return { ...download, ...learnedFrom(download, delivery, take, context.settings()) };
}

/** Returns what the server's replies taught. */
async function checkAgainstServer(
  context: Context,
  known: Download,
  file: PartialFile,
  runs: Range[],
  goesOn: boolean,
  signal: AbortSignal,
): Promise<Sampled[]> {
  const samples: Sampled[] = [];
  let download = known;
  const index = Math.max(0, download.sources.findIndex(isUsable));
  const source = (): Source => download.sources[index] as Source;
  const check = async ({ take, reply, bytes }: Sample, at: number): Promise<void> => {
    const sampled = { take, reply, source: index };
    samples.push(sampled);
    download = taught(context, download, sampled);
    if (file.size > (download.total ?? Infinity))
      throw new ProblemError({ kind: 'changed', evidence: 'length' });
    if (!bytes) return;
    for (const { start, end } of clipRanges(runs, { start: at, end: at + bytes.length }))
      if (!sameBytes(bytes.subarray(start - at, end - at), await read(file, { start, end })))
        throw new ProblemError({ kind: 'changed', evidence: 'bytes' });
  };
  const offset = prefixOf(runs.reduce(addRange, known.stored));
  const first = goesOn && offset ? await sampleAndHold(context, known, source(), offset, signal) : undefined;
  try {
    if (first) await check(first, first.start);
    // A request for everything shows the length even where Content-Range is hidden.
    for (const range of [{ start: 0, end: Infinity }, ...samplePlaces(runs, context.tuning)]) {
      const taken = await sample(context, download, source(), range, signal);
      await check(taken, range.start);
      if (!taken.bytes) break;
    }
  } catch (error) {
    if (first && maySpendLink(error) && !signal.aborted) return samples;
    context.http.held.drop(source().url);
    throw error;
  }
  return samples;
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

async function storeRuns(
  { tuning }: Context,
  stored: StoredDownload,
  file: PartialFile,
  runs: Range[],
  signal: AbortSignal,
): Promise<void> {
  for (const run of runs) {
    const evidence = new SeamEvidence(run.start, tuning.overlap);
    for (let start = run.start; start < run.end; start += tuning.chunk) {
      signal.throwIfAborted();
      const bytes = await read(file, { start, end: Math.min(run.end, start + tuning.chunk) });
      await writeChunk(stored, { start, bytes, source: FROM_DISK, validators: {} }, evidence);
    }
  }
}

async function read(file: PartialFile, { start, end }: Range): Promise<Bytes> {
  const buffer = await file
    .slice(start, end)
    .arrayBuffer()
    .catch(() => {
      throw unusable(
        'The partial file could not be read. Stop the program that is writing it, and choose it again.',
      );
    });
  return new Uint8Array(buffer);
}
