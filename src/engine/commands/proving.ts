import type { Checksum } from '../../model/checksum';
import type { EngineCommands, Performers } from '../../model/command';
import { isSavable, type Download } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { sourceOf } from '../../formats/source';
import { readText } from '../verify/checksum-search';
import { unlearned } from './new-download';
import { findBadPieces, planRepair } from '../verify/repair';
import type { Parts } from './parts';
import { requeued } from './queueing';

type Names = 'readChecksumFile' | 'setChecksum' | 'repair' | 'compare' | 'overrule';

/** A finished file goes back into the queue to be checked, unless its known SHA-256 settles it. */
export function withChecksum(download: Download, checksum: Checksum): Partial<Download> {
  if (!isSavable(download) && !download.freed) return { checksum };
  if (checksum.algorithm !== 'sha256' || checksum.hex !== download.sha256)
    return { checksum, ...requeued(download), proof: undefined };
  return {
    checksum,
    proof: 'verified',
    problem: undefined,
    state: download.state === 'saved' ? 'saved' : 'complete',
  };
}

export function provingCommands({
  context,
  jobs,
  scheduler,
}: Parts): Performers<Pick<EngineCommands, Names>> {
  return {
    async readChecksumFile({ link }) {
      const { url, headers } = sourceOf(link.url, link.headers);
      context.network.admit(url);
      return readText(context, url, headers, new AbortController().signal);
    },

    setChecksum: ({ url, checksum }) =>
      jobs.command(async () => {
        const [download] = await jobs.current([url]);
        if (download?.freed) expectSavedMatch(download, checksum);
        if (download && isSavable(download)) await jobs.stop([url]);
        await jobs.amend([url], (current) => withChecksum(current, checksum));
      }),

    async repair({ url }) {
      await jobs.exclusiveTask(url, async (stored, signal) => {
        const { problem } = stored.download;
        if (problem?.kind !== 'checksum-mismatch') return;
        await stored.update({ triedAlone: [], state: 'verifying', problem: undefined });
        const repair = await planRepair(stored, await findBadPieces(context, stored, signal), problem);
        await stored.update({ ...repair, state: 'queued' });
        scheduler.forget([url]);
      });
    },

    compare: ({ url }) =>
      jobs.command(async () => {
        await jobs.edit([url], (download) =>
          download.freed ? undefined : { ...unlearned(download), suspect: download.stored },
        );
        scheduler.forget([url]);
      }),

    overrule: ({ url }) =>
      jobs.command(async () => {
        await jobs.edit([url], (download) => {
          const { problem, name } = download;
          if (problem?.kind === 'newer-version') return { state: 'complete', problem: undefined };
          if (problem?.kind === 'endless')
            return { ...requeued(download), unknownLengthLimit: 4 * problem.limit };
          if (problem?.kind === 'page-instead') return { ...requeued(download), lenient: true };
          if (problem?.kind !== 'unpacked') return undefined;
          const unpackedName = name
            .replace(/\.tgz$/i, '.tar')
            .replace(/\.svgz$/i, '.svg')
            .replace(/\.gz$/i, '');
          return { ...requeued(download), lenient: true, name: unpackedName, nameFixed: true };
        });
        scheduler.forget([url]);
      }),
  };
}

/** Of a file that is saved and freed, only the SHA-256 is left to compare. */
function expectSavedMatch({ sha256 }: Download, { algorithm, hex }: Checksum): void {
  if (algorithm !== 'sha256' || !sha256) {
    throw new ProblemError({
      kind: 'unusable-entry',
      detail: 'This file is already saved, so only a SHA-256 can still be checked.',
    });
  }
  if (hex !== sha256)
    throw new ProblemError({ kind: 'checksum-mismatch', algorithm, expected: hex, actual: sha256 });
}
