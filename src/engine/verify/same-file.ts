import { sameBytes } from '../../model/bytes';
import { ProblemError, problemOf } from '../../model/problem';
import type { Context } from '../context';
import { isUsable } from './sources';
import { startedOver } from '../commands/new-download';
import { sample, samplePlaces } from './sample';
import type { StoredDownload } from './stored-download';
import type { Download, Source } from '../../model/download';
import { trustedOf } from './coverage';

/** Throws `changed` unless the source's length, validators and samples agree with the stored file. */
export async function expectSameFile(
  context: Context,
  stored: StoredDownload,
  source: Source,
  signal: AbortSignal,
  assumed?: Partial<Download>,
): Promise<void> {
  const { tuning } = context;
  const { total, freed } = stored.download;
  // A length that the first link gave counts as sure here: another one is another file.
  const download: Download = { ...stored.download, totalConfirmed: total !== undefined, ...assumed };
  const held = freed ? [] : samplePlaces(trustedOf(download), tuning);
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

/** Asks the server whether a finished download is still its current version. */
export async function checkForNewer(
  context: Context,
  stored: StoredDownload,
  signal: AbortSignal,
): Promise<void> {
  const source = stored.download.sources.find((each) => isUsable(each) && each.ranges);
  if (!source || !['complete', 'saved'].includes(stored.download.state)) return;
  // With a checksum the classify would overlook a new date, which is the very thing asked about.
  const unchecked = { checksum: undefined, hasPieces: false };
  try {
    await expectSameFile(context, stored, source, signal, unchecked);
    stored.log('The server has no newer version');
    await stored.update({});
  } catch (error) {
    const problem = problemOf(error);
    stored.log(
      problem.kind === 'changed'
        ? 'The server has a newer version'
        : `Could not ask for a newer version: ${problem.kind}`,
    );
    if (problem.kind !== 'changed') return stored.update(({ proof }) => (proof ? {} : { state: 'queued' }));
    if (!stored.download.freed)
      return stored.update({ state: 'blocked', problem: { kind: 'newer-version' } });
    const { chunks, ...changes } = startedOver(stored.download);
    await stored.update({ ...changes, ...unchecked }, chunks);
  }
}
