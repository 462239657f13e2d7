import { sourceOf } from '../../formats/links/source';
import type { EngineCommands, Performers } from '../../model/command';
import { isFreed, type Changes, type Download } from '../../model/download';
import { awaitsOnlyChecks, withoutDoubts } from '../../model/evidence';
import { NOT_THE_FILE } from '../../model/problem';
import type { Held } from '../../model/sharing';
import type { DownloadEdit } from '../queue/tasks';
import { readText } from '../verify/checksum-search';
import { unlearned } from '../stored/coverage';
import { findBadPieces, planRepair } from '../verify/repair';
import { ownCopy } from './own-copy';
import type { Parts } from './parts';
import { requeued } from './queueing';

type Names = 'readChecksumFile' | 'repair' | 'compare' | 'overrule' | 'skipChecks';

export function provingCommands(parts: Parts): Performers<Pick<EngineCommands, Names>> {
  const { context, tasks, scheduler } = parts;
  const decide = async (held: Held, edit: DownloadEdit): Promise<void> => {
    const key = await ownCopy(parts, held);
    await tasks.command(async (editor) => {
      await editor.edit([key], edit);
      scheduler.forget([key]);
    });
  };

  return {
    async readChecksumFile({ link }) {
      const source = sourceOf(link.url, link.headers);
      context.http.admit(source.url);
      return readText(context, source, new AbortController().signal, true);
    },

    repair: async (held) => repair(parts, await ownCopy(parts, held)),

    compare: (held) => decide(held, (download) => (isFreed(download) ? undefined : compared(download))),

    skipChecks: (held) =>
      decide(held, (download) =>
        awaitsOnlyChecks(download)
          ? { ...requeued(download), secondReading: 'skipped', suspect: [], seams: [] }
          : undefined,
      ),

    overrule: (held) =>
      decide(held, (download) => {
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
          return { ...requeued(download), formerSize: undefined, given: { lenient: true } };
        if (problem?.kind !== 'unpacked') return undefined;
        const name = download.name
          .replace(/\.tgz$/i, '.tar')
          .replace(/\.svgz$/i, '.svg')
          .replace(/\.gz$/i, '');
        return { ...requeued(download), name, given: { lenient: true, name } };
      }),
  };
}

/** Every stored byte is read again, and replaced where it differs. */
export function compared(download: Download): Changes {
  return { ...unlearned(download), suspect: download.stored };
}

export async function repair({ context, tasks, scheduler }: Parts, key: string): Promise<void> {
  await tasks.exclusiveTask(key, async (stored, signal) => {
    const { problem } = stored.download.status;
    if (problem?.kind !== 'checksum-mismatch') return;
    await stored.update({ triedAlone: [], event: { type: 'verify' } });
    const plan = await planRepair(stored, await findBadPieces(context, stored, signal), problem);
    await stored.update({ ...plan, event: { type: 'requeue' } });
    scheduler.forget([key]);
  });
}
