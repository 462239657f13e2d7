import { sameBytes } from '../../lib/bytes';
import { changed, isFreed, type Download, type Source } from '../../model/download';
import { NOT_THE_FILE, ProblemError, problemOf, type Problem } from '../../model/problem';
import { clipRanges } from '../../lib/range';
import type { Context } from '../context';
import { neededOf, trustedOf, unlearned } from '../stored/coverage';
import { FIRST_LOOK } from '../ingest/classify/content';
import { maySpendLink, sample, sampleAndHold, samplePlaces } from './sample';
import { isUsable } from '../stored/sources';
import type { StoredDownload } from '../stored/stored-download';

/** Throws `changed` unless the source's length, validators and samples agree with the stored file. */
async function expectSameFile(
  context: Context,
  stored: StoredDownload,
  source: Source,
  signal: AbortSignal,
  assumed?: Partial<Download>,
): Promise<void> {
  const { tuning } = context;
  const { total } = stored.download;
  const download = heldAgainst(stored.download, assumed);
  const held = isFreed(download) ? [] : samplePlaces(trustedOf(download), tuning);
  let lengthSeen = false;
  for (const range of held.length ? held : [{ start: 0, end: tuning.overlap }]) {
    const { bytes, reply, take } = await sample(context, download, source, range, signal);
    lengthSeen ||= take.whole || reply.header('content-range') !== undefined;
    if (!bytes || !held.length) break;
    const own = await stored.read({ start: range.start, end: range.start + bytes.length });
    if (!sameBytes(bytes, own)) throw new ProblemError({ kind: 'changed', evidence: 'bytes' });
  }
  if (lengthSeen || !total) return;
  const { take } = await sample(
    context,
    download,
    source,
    { start: Math.max(0, total - tuning.overlap), end: Infinity },
    signal,
  );
  if ((take.end ?? total) !== total) throw new ProblemError({ kind: 'changed', evidence: 'length' });
}

/**
 * The same for a link that the download is about to go on with, from its first missing byte or, with `rereads`, from
 * its start. The first reply is held for that, so a link that then refuses the other samples is still taken.
 */
export async function expectFitLink(
  context: Context,
  stored: StoredDownload,
  source: Source,
  signal: AbortSignal,
  rereads: boolean,
): Promise<void> {
  const { version, total } = stored.download;
  const assumed =
    rereads && version ? { version: { ...version, etag: undefined, lastModified: undefined } } : {};
  const download = heldAgainst(stored.download, assumed);
  const offset = isFreed(download) ? undefined : rereads ? 0 : neededOf(download)[0]?.start;
  const first =
    offset === undefined ? undefined : await sampleAndHold(context, download, source, offset, signal);
  try {
    if (first) {
      const { start: at, bytes } = first;
      for (const range of clipRanges(trustedOf(download), { start: at, end: at + bytes.length }))
        if (!sameBytes(bytes.subarray(range.start - at, range.end - at), await stored.read(range)))
          throw new ProblemError({ kind: 'changed', evidence: 'bytes' });
    }
    await expectSameFile(context, stored, source, signal, assumed);
  } catch (error) {
    if (first && maySpendLink(error) && !signal.aborted && (first.take.end ?? total) === total) return;
    context.http.held.drop(source.url);
    throw error;
  }
}

/** The first link's length is taken as confirmed here, so that any other length means another file. */
function heldAgainst(download: Download, assumed?: Partial<Download>): Download {
  return { ...download, totalConfirmed: download.total !== undefined, ...assumed };
}

/** Whether the server has another version of a finished download by now. Undefined where it cannot be asked. */
export async function hasNewerVersion(
  context: Context,
  stored: StoredDownload,
  signal: AbortSignal,
): Promise<boolean | undefined> {
  const { sources, given } = stored.download;
  const source = sources.find((each) => isUsable(each) && each.ranges);
  if (!source) return undefined;
  // With a checksum a new date would be overlooked, which is the very thing asked about.
  const unchecked = {
    given: { ...given, checksum: undefined, hasPieces: false },
    publishedChecksum: undefined,
  };
  try {
    await expectSameFile(context, stored, source, signal, unchecked);
    stored.log('The server has no newer version');
    return false;
  } catch (error) {
    const { kind } = problemOf(error);
    stored.log(
      kind === 'changed' ? 'The server has a newer version' : `Could not ask for a newer version: ${kind}`,
    );
    return kind === 'changed' || undefined;
  }
}

/** Why what the server has now would be refused as the file's new version, if it would. */
export async function standInFor(
  context: Context,
  download: Download,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const anew = changed(download, { ...unlearned(download), stored: [] });
  const source = anew.sources[download.sources.findIndex(isUsable)];
  if (!source) return undefined;
  const problem = await sample(context, anew, source, { start: 0, end: FIRST_LOOK }, signal).then(
    () => undefined,
    problemOf,
  );
  return problem && NOT_THE_FILE.includes(problem.kind) ? problem : undefined;
}
