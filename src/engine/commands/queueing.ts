import type { EngineCommands, Performers } from '../../model/command';
import { isSavable, type Download, type UserChanges } from '../../model/download';
import { lockedSource } from '../../model/sources';
import { isUnderWay } from '../../model/status';
import type { Editor } from '../queue/jobs';
import { reinstated } from '../verify/sources';
import { startedOver, withoutListedHashes } from './new-download';
import { ownCopy } from './own-copy';
import { urlsOf, type Parts } from './parts';

type Names = 'pause' | 'resume' | 'remove' | 'startNow' | 'reorder' | 'limitSpeed' | 'startOver';

export function requeued(download: Download): UserChanges {
  return { event: { type: 'requeue' }, sources: reinstated(download) };
}

export function queueingCommands(parts: Parts): Performers<Pick<EngineCommands, Names>> {
  const { context, jobs, scheduler } = parts;
  /** Jobs are ended only for the downloads that will change. */
  const editWhere = async (
    editor: Editor,
    urls: string[],
    applies: (download: Download) => boolean,
    changes: (download: Download) => UserChanges,
  ): Promise<string[]> => {
    const chosen = (await jobs.current(urls)).flatMap((download) =>
      download && applies(download) ? download.url : [],
    );
    await editor.edit(chosen, (download) => (applies(download) ? changes(download) : undefined));
    return chosen;
  };

  return {
    pause: ({ targets }) =>
      jobs.command(async (editor) => {
        const paused = { event: { type: 'pause' }, given: { forced: false } } as const;
        await editWhere(
          editor,
          await urlsOf(parts, targets),
          ({ status }) => isUnderWay(status),
          () => paused,
        );
      }),

    resume: ({ targets, only }) =>
      jobs.command(async (editor) => {
        const applies = (download: Download): boolean =>
          download.status.state === 'paused'
            ? only !== 'failing'
            : only !== 'paused' &&
              (isFailing(download) || (isUnderWay(download.status) && Boolean(lockedSource(download))));
        const urls = await urlsOf(parts, targets);
        scheduler.forget(await editWhere(editor, urls, applies, requeued));
        const isUnsaved = ({ status }: Download): boolean => status.problem?.kind === 'save-failed';
        if (only !== 'paused')
          await editWhere(editor, urls, isUnsaved, () => ({ event: { type: 'complete' } }));
      }),

    startNow: ({ url }) =>
      jobs.command(async (editor) => {
        scheduler.forget(
          await editWhere(
            editor,
            [url],
            (download) => download.status.state === 'paused' || isFailing(download),
            requeued,
          ),
        );
        await editor.amend([url], (download) =>
          isUnderWay(download.status) ? { given: { forced: true } } : undefined,
        );
      }),

    async startOver(held) {
      const [before] = await jobs.current([held.url]);
      const isOutdated = before?.status.problem?.kind === 'newer-version';
      const url = await ownCopy(parts, held, false);
      await jobs.command(async (editor) => {
        await editor.edit([url], (download) => ({
          ...startedOver(download),
          ...(isOutdated && withoutListedHashes(download)),
        }));
        scheduler.forget([url]);
        scheduler.roomFreed();
      });
    },

    reorder: ({ targets, order, step = 0 }) =>
      jobs.command(async (editor) => {
        const moved = (await context.store.groups()).filter(
          ({ id }) => targets === 'all' || targets.groups?.includes(id),
        );
        const orders = new Map(
          (await urlsOf(parts, targets)).map((url, index) => [url, order + index * step]),
        );
        await editor.amend([...orders.keys()], ({ url }) => ({ order: orders.get(url) }), {
          groups: moved.map((group) => ({ ...group, order })),
        });
      }),

    limitSpeed: ({ url, bytesPerSecond }) =>
      jobs.command((editor) => editor.amend([url], () => ({ given: { speedLimit: bytesPerSecond } }))),

    remove: ({ targets }) =>
      jobs.command(async (editor) => {
        const removeGroups = (await context.store.groups())
          .map(({ id }) => id)
          .filter((id) => targets === 'all' || targets.groups?.includes(id));
        const rows = new Set(targets === 'all' ? await context.store.keys() : targets.urls);
        const urls = await urlsOf(parts, { urls: [...rows], groups: removeGroups });
        // A download stays while a row or a group still refers to it.
        const references = (download: Download): Pick<Download, 'listed' | 'groups'> => ({
          listed: download.listed && !rows.has(download.url),
          groups: download.groups.filter((id) => !removeGroups.includes(id)),
        });
        const remove: string[] = [];
        const kept: string[] = [];
        for (const download of await jobs.current(urls)) {
          if (!download) continue;
          const { listed, groups } = references(download);
          if (!listed && !groups.length) remove.push(download.url);
          else if (listed !== download.listed || groups.length < download.groups.length)
            kept.push(download.url);
        }
        await editor.stop(remove);
        await editor.amend(kept, references, { remove, removeGroups });
        scheduler.forget(remove);
        scheduler.roomFreed();
      }),
  };
}

/** Trying again cannot help a file that is whole and held back for the user's decision. */
export function isFailing(download: Download): boolean {
  return download.status.state === 'waiting' || (download.status.state === 'blocked' && !isSavable(download));
}
