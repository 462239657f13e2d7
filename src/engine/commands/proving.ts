import type { Checksum } from '../../model/checksum';
import type { EngineCommands, Performers } from '../../model/command';
import { isSavable, type Download } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { sourceOf } from '../../formats/source';
import { readText } from '../checksum-search';
import { unlearned } from '../new-download';
import { findBadPieces, planRepair } from '../repair';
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
  ledger,
  scheduler,
}: Parts): Performers<Pick<EngineCommands, Names>> {
  return {
    async readChecksumFile({ link }) {
      const { url, headers } = sourceOf(link.url, link.headers);
      context.network.admit(url);
      return readText(context, url, headers, new AbortController().signal);
    },

    setChecksum: ({ url, checksum }) =>
      ledger.command(async () => {
        const [download] = await ledger.current([url]);
        if (download?.freed) expectSavedMatch(download, checksum);
        if (download && isSavable(download)) await ledger.stop([url]);
        await ledger.amend([url], (current) => withChecksum(current, checksum));
      }),

    async repair({ url }) {
      await ledger.errand(url, async (vault, signal) => {
        const { problem } = vault.download;
        if (problem?.kind !== 'checksum-mismatch') return;
        await vault.update({ triedAlone: [], state: 'verifying', problem: undefined });
        const repair = await planRepair(vault, await findBadPieces(context, vault, signal), problem);
        await vault.update({ ...repair, state: 'queued' });
        scheduler.forget([url]);
      });
    },

    compare: ({ url }) =>
      ledger.command(async () => {
        await ledger.edit([url], (download) =>
          download.freed ? undefined : { ...unlearned(download), suspect: download.stored },
        );
        scheduler.forget([url]);
      }),

    overrule: ({ url }) =>
      ledger.command(async () => {
        await ledger.edit([url], (download) => {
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
