import { fileNameOf, safeName } from '../../formats/files/file-name';
import { sourceOf } from '../../formats/links/source';
import type { AddOutcome, EngineCommands, Performers } from '../../model/command';
import { isFreed, isSavable, type Download } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { isVersion } from '../../model/sharing';
import { takeInPartial } from '../verify/partial-file';
import { expectFitLink } from '../verify/same-file';
import { withChecksums } from './checksums';
import { ownCopy } from './own-copy';
import type { Parts } from './parts';
import { compared, repair } from './proving';

export function rescuingCommands(
  parts: Parts,
  add: Performers<EngineCommands>['add'],
): Performers<Pick<EngineCommands, 'replaceLink' | 'continueFromFile'>> {
  const { context, tasks, scheduler } = parts;
  return {
    async replaceLink({ link, compare, ...held }) {
      context.http.admit(link.url);
      const { suppliedBy, clickedOn, checksum } = link;
      const source = { ...sourceOf(link.url, link.headers), suppliedBy, clickedOn };
      const checked = await tasks.exclusiveTask(held.key, async (stored, signal) => {
        if (stored.download.version)
          await expectFitLink(context, stored, source, signal, Boolean(compare)).catch(asRefusal);
        return stored.download;
      });
      if (!checked) return;
      // A link that is shown to give the same version serves every row that holds it.
      const servesAll =
        checked.version && !compare && !awaitsRepair(checked) && isVersion(checked, { checksum });
      const key = servesAll ? held.key : await ownCopy(parts, held);
      await tasks.exclusiveTask(key, async (stored) => {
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
        if (compare && !isFreed(stored.download)) await stored.update(compared);
        if (checksum)
          await stored.exclusive(({ download, commit }) => commit(withChecksums(download, { checksum })));
        scheduler.forget([key]);
      });
      if (awaitsRepair(checked)) await repair(parts, key);
    },

    async continueFromFile({ file, partial, paused = false }) {
      // A new download waits until the file is in: the user asked to go on from it, not to start from zero.
      const [outcome] = (await add({ files: [file], separately: true, paused: true })) as [AddOutcome];
      if (outcome.kind === 'refused') throw new ProblemError(outcome.problem);
      const [known] = await tasks.current([outcome.key]);
      if (!known || isFreed(known) || isSavable(known)) return outcome.key;
      const key = await ownCopy(parts, { key: outcome.key });
      await tasks.exclusiveTask(key, (stored, signal) =>
        takeInPartial(context, stored, partial, paused, signal).catch(asOtherFile),
      );
      scheduler.forget([key]);
      return key;
    },
  };
}

/** Its repair ended for want of a link that works. */
function awaitsRepair({ status: { problem } }: Download): boolean {
  return problem?.kind === 'checksum-mismatch' && problem.obstacle !== undefined;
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
