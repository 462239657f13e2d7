import { fileNameOf, safeName } from '../../formats/file-name';
import { sourceOf } from '../../formats/source';
import type { EngineCommands, Performers } from '../../model/command';
import { isFreed, isSavable } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { takeInPartial } from '../verify/partial-file';
import { expectSameFile } from '../verify/same-file';
import { withChecksums } from './checksums';
import type { Parts } from './parts';

export function rescuingCommands(
  parts: Parts,
  add: Performers<EngineCommands>['add'],
): Performers<Pick<EngineCommands, 'replaceLink' | 'continueFromFile'>> {
  const { context, jobs, scheduler } = parts;
  return {
    async replaceLink({ url, link }) {
      context.http.admit(link.url);
      const { suppliedBy, clickedOn } = link;
      const source = { ...sourceOf(link.url, link.headers), suppliedBy, clickedOn };
      await jobs.exclusiveTask(url, async (stored, signal) => {
        if (stored.download.version) await expectSameFile(context, stored, source, signal).catch(asRefusal);
        stored.log('The link was replaced');
        await stored.update((download) => {
          // Mirrors that still work stay; the link that the user gave, and any that failed, make way.
          const sources = download.sources.map((old, index) =>
            index === 0 || old.replacement || old.dropped
              ? { ...old, replaced: true, headers: undefined }
              : old,
          );
          const goesOn = !isFreed(download) && !isSavable(download);
          // Stored bytes are known by their name. With none, the link may be another file's, or a corrected one.
          const isRenamed = goesOn && download.stored.length === 0 && !download.given.name;
          return {
            ...(isRenamed && { name: link.name ? safeName(link.name) : fileNameOf(source.url) }),
            sources: [...sources, { ...source, replacement: true }],
            ...(goesOn && { event: { type: 'requeue' } }),
          };
        });
        const { checksum } = link;
        if (checksum)
          await stored.exclusive(({ download, commit }) => commit(withChecksums(download, { checksum })));
        scheduler.forget([url]);
      });
    },

    async continueFromFile({ file, partial }) {
      // Both are asked for at once, so that the queue cannot start the download between them.
      const adding = add({ files: [file], separately: true });
      const url = URL.canParse(file.url) ? sourceOf(file.url).url : '';
      const taking = jobs.exclusiveTask(url, async (stored, signal) => {
        const [outcome] = await adding;
        await takeInPartial(context, stored, partial, signal).catch(async (error: unknown) => {
          // The user asked to go on from their file, not to start from zero.
          if (outcome?.kind === 'added' && !stored.download.stored.length)
            await stored.update({ event: { type: 'pause' } });
          asOtherFile(error);
        });
      });
      taking.catch(() => undefined);
      const [outcome] = await adding;
      if (outcome?.kind === 'refused') throw new ProblemError(outcome.problem);
      await taking;
    },
  };
}

/** A failure's own sentence would promise retries, and a link that is not taken gets none. */
function asRefusal(error: unknown): never {
  if (!(error instanceof ProblemError) || !error.retryable) return asOtherFile(error);
  throw new ProblemError({ kind: 'link-unchecked', cause: error.problem });
}

function asOtherFile(error: unknown): never {
  if (!(error instanceof ProblemError) || error.problem.kind !== 'changed') throw error;
  throw new ProblemError({ kind: 'other-file', evidence: error.problem.evidence });
}
