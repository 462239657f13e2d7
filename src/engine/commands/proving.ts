import { sourceOf } from '../../formats/source';
import type { Checksum } from '../../model/checksum';
import type { EngineCommands, Performers } from '../../model/command';
import { isFreed, isSavable, type Download, type UserChanges } from '../../model/download';
import { awaitsOnlyChecks, withoutDoubts } from '../../model/evidence';
import { NOT_THE_FILE, ProblemError } from '../../model/problem';
import { readText } from '../verify/checksum-search';
import { unlearned } from '../verify/coverage';
import { findBadPieces, planRepair } from '../verify/repair';
import type { Parts } from './parts';
import { requeued } from './queueing';

type Names = 'readChecksumFile' | 'setChecksum' | 'repair' | 'compare' | 'overrule' | 'skipChecks';

/** A finished file goes back into the queue to be checked, unless its known SHA-256 settles it. */
export function withChecksum(download: Download, checksum: Checksum): UserChanges {
  const given = { checksum };
  if (!isSavable(download) && !isFreed(download)) return { given };
  if (checksum.algorithm !== 'sha256' || checksum.hex !== download.sha256)
    return { given, ...requeued(download), proof: undefined };
  return { given, proof: 'verified', event: { type: 'complete' } };
}

export function provingCommands({
  context,
  jobs,
  scheduler,
}: Parts): Performers<Pick<EngineCommands, Names>> {
  return {
    async readChecksumFile({ link }) {
      const { url, headers } = sourceOf(link.url, link.headers);
      context.http.admit(url);
      return readText(context, url, headers, new AbortController().signal, true);
    },

    setChecksum: ({ url, checksum }) =>
      jobs.command(async (editor) => {
        const [download] = await jobs.current([url]);
        if (download && isFreed(download)) expectSavedMatch(download, checksum);
        if (download && isSavable(download)) await editor.stop([url]);
        await editor.amend([url], (current) => withChecksum(current, checksum));
      }),

    async repair({ url }) {
      await jobs.exclusiveTask(url, async (stored, signal) => {
        const { problem } = stored.download.status;
        if (problem?.kind !== 'checksum-mismatch') return;
        await stored.update({ triedAlone: [], event: { type: 'verify' } });
        const repair = await planRepair(stored, await findBadPieces(context, stored, signal), problem);
        await stored.update({ ...repair, event: { type: 'requeue' } });
        scheduler.forget([url]);
      });
    },

    compare: ({ url }) =>
      jobs.command(async (editor) => {
        await editor.edit([url], (download) =>
          isFreed(download) ? undefined : { ...unlearned(download), suspect: download.stored },
        );
        scheduler.forget([url]);
      }),

    skipChecks: ({ url }) =>
      jobs.command(async (editor) => {
        await editor.edit([url], (download) =>
          awaitsOnlyChecks(download)
            ? { ...requeued(download), secondReading: 'skipped', suspect: [], seams: [] }
            : undefined,
        );
        scheduler.forget([url]);
      }),

    overrule: ({ url }) =>
      jobs.command(async (editor) => {
        await editor.edit([url], (download) => {
          const { problem } = download.status;
          if (problem?.kind === 'newer-version') return { event: { type: 'complete' } };
          if (problem?.kind === 'endless')
            return { ...requeued(download), given: { unknownLengthLimit: 4 * problem.limit } };
          if (problem?.kind === 'overrun')
            return {
              event: { type: 'requeue' },
              total: undefined,
              totalConfirmed: false,
              doubts: withoutDoubts(download, 'surplus'),
              sources: download.sources.map((source) => ({
                ...source,
                dropped: undefined,
                understates: true,
                ceiling: 'whole',
              })),
            };
          if (problem && NOT_THE_FILE.includes(problem.kind))
            return { ...requeued(download), given: { lenient: true } };
          if (problem?.kind !== 'unpacked') return undefined;
          const name = download.name
            .replace(/\.tgz$/i, '.tar')
            .replace(/\.svgz$/i, '.svg')
            .replace(/\.gz$/i, '');
          return { ...requeued(download), name, given: { lenient: true, name } };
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
