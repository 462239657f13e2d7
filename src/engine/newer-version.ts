import { sameBytes } from '../model/bytes';
import { ProblemError, problemOf } from '../model/problem';
import type { Context } from './context';
import { isUsable } from './mirrors';
import { startedOver } from './new-download';
import { sample, samplePlaces } from './sample';
import type { Vault } from './vault';
import type { Download, Source } from '../model/download';
import { trustedOf } from './coverage';

/** Throws `changed` unless the source's length, validators and samples agree with the stored file. */
export async function expectSameFile(
  context: Context,
  vault: Vault,
  source: Source,
  signal: AbortSignal,
  assumed?: Partial<Download>,
): Promise<void> {
  const { tuning } = context;
  const { total, freed } = vault.download;
  // A length that the first link gave counts as sure here: another one is another file.
  const download: Download = { ...vault.download, totalConfirmed: total !== undefined, ...assumed };
  const held = freed ? [] : samplePlaces(trustedOf(download), tuning);
  let lengthSeen = false;
  for (const range of held.length ? held : [{ start: 0, end: tuning.overlap }]) {
    const { bytes, reply, take } = await sample(context, download, source, range, signal);
    lengthSeen ||= take.whole || reply.header('content-range') !== undefined;
    if (!bytes || !held.length) break;
    const stored = await vault.read({ start: range.start, end: range.start + bytes.length });
    if (!sameBytes(bytes, stored)) throw new ProblemError({ kind: 'changed', evidence: 'bytes' });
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
export async function checkForNewer(context: Context, vault: Vault, signal: AbortSignal): Promise<void> {
  const source = vault.download.sources.find((each) => isUsable(each) && each.ranges);
  if (!source || !['complete', 'saved'].includes(vault.download.state)) return;
  // With a checksum the judge would overlook a new date, which is the very thing asked about.
  const unchecked = { checksum: undefined, hasPieces: false };
  try {
    await expectSameFile(context, vault, source, signal, unchecked);
    vault.log('The server has no newer version');
    await vault.update({});
  } catch (error) {
    const problem = problemOf(error);
    vault.log(
      problem.kind === 'changed'
        ? 'The server has a newer version'
        : `Could not ask for a newer version: ${problem.kind}`,
    );
    if (problem.kind !== 'changed') return vault.update(({ proof }) => (proof ? {} : { state: 'queued' }));
    if (!vault.download.freed) return vault.update({ state: 'blocked', problem: { kind: 'newer-version' } });
    const { chunks, ...changes } = startedOver(vault.download);
    await vault.update({ ...changes, ...unchecked }, chunks);
  }
}
