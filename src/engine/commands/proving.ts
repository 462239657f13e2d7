import { sourceOf } from '../../formats/source';
import type { EngineCommands, Performers } from '../../model/command';
import { isFreed } from '../../model/download';
import { awaitsOnlyChecks, withoutDoubts } from '../../model/evidence';
import { NOT_THE_FILE } from '../../model/problem';
import { readText } from '../verify/checksum-search';
import { unlearned } from '../verify/coverage';
import { findBadPieces, planRepair } from '../verify/repair';
import type { Parts } from './parts';
import { requeued } from './queueing';

type Names = 'readChecksumFile' | 'repair' | 'compare' | 'overrule' | 'skipChecks';

export function provingCommands({
  context,
  jobs,
  scheduler,
}: Parts): Performers<Pick<EngineCommands, Names>> {
  return {
    async readChecksumFile({ link }) {
      const source = sourceOf(link.url, link.headers);
      context.http.admit(source.url);
      return readText(context, source, new AbortController().signal, true);
    },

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
          if (problem?.kind === 'no-end') return { event: { type: 'complete' }, proof: 'unproven' };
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
