import type { EngineCommands, Performers } from '../../model/command';
import { isSavable, type Download, type UserChanges } from '../../model/download';
import { lockedSource } from '../../model/sources';
import { isUnderWay } from '../../model/status';
import type { Editor } from '../queue/tasks';
import { reinstated } from '../stored/sources';
import { startedOver, withoutListedHashes } from './new-download';
import { ownCopy } from './own-copy';
import { keysOfTargets, type Parts } from './parts';
import { pauseFor, rowsOf, wantedBy } from './pausing';

type Names = 'pause' | 'resume' | 'remove' | 'startNow' | 'reorder' | 'limitSpeed' | 'startOver';

export function requeued(download: Download): UserChanges {
  return { event: { type: 'requeue' }, sources: reinstated(download) };
}

export function queueingCommands(parts: Parts): Performers<Pick<EngineCommands, Names>> {
  const { context, tasks, scheduler } = parts;
  /** Tasks are ended only for the downloads that will change. */
  const editWhere = async (
    editor: Editor,
    keys: string[],
    applies: (download: Download) => boolean,
    changes: (download: Download) => UserChanges,
  ): Promise<string[]> => {
    const chosen = (await tasks.current(keys)).flatMap((download) =>
      download && applies(download) ? download.key : [],
    );
    await editor.edit(chosen, (download) => (applies(download) ? changes(download) : undefined));
    return chosen;
  };

  return {
    pause: ({ targets }) =>
      tasks.command(async (editor) =>
        pauseFor(parts, editor, await keysOfTargets(parts, targets), rowsOf(targets)),
      ),

    resume: ({ targets, only }) =>
      tasks.command(async (editor) => {
        const applies = (download: Download): boolean =>
          download.status.state === 'paused'
            ? only !== 'failing'
            : only !== 'paused' &&
              (isFailing(download) || (isUnderWay(download.status) && Boolean(lockedSource(download))));
        const keys = await keysOfTargets(parts, targets);
        const rows = rowsOf(targets);
        const wanted = (download: Download): UserChanges =>
          only === 'failing' ? {} : wantedBy(download, rows(download));
        const shared = (await tasks.current(keys)).flatMap((one) =>
          one?.pausedBy && !applies(one) ? one.key : [],
        );
        await editor.amend(shared, wanted);
        scheduler.forget(
          await editWhere(editor, keys, applies, (one) => ({ ...requeued(one), ...wanted(one) })),
        );
        const isUnsaved = ({ status }: Download): boolean => status.problem?.kind === 'save-failed';
        if (only !== 'paused')
          await editWhere(editor, keys, isUnsaved, () => ({ event: { type: 'complete' } }));
      }),

    startNow: ({ key }) =>
      tasks.command(async (editor) => {
        const wanted = (download: Download): UserChanges =>
          wantedBy(download, rowsOf({ keys: [key] })(download));
        scheduler.forget(
          await editWhere(
            editor,
            [key],
            (download) => download.status.state === 'paused' || isFailing(download),
            (download) => ({ ...requeued(download), ...wanted(download) }),
          ),
        );
        await editor.amend([key], (download) =>
          isUnderWay(download.status) ? { ...wanted(download), given: { forced: true } } : undefined,
        );
      }),

    async startOver(held) {
      const [before] = await tasks.current([held.key]);
      const isOutdated = before?.status.problem?.kind === 'newer-version';
      const key = await ownCopy(parts, held, false);
      await tasks.command(async (editor) => {
        await editor.edit([key], (download) => ({
          ...startedOver(download),
          ...(isOutdated && withoutListedHashes(download)),
        }));
        scheduler.forget([key]);
        scheduler.roomFreed();
      });
    },

    reorder: ({ targets, order, step = 0 }) =>
      tasks.command(async (editor) => {
        const moved = (await context.store.groups()).filter(
          ({ id }) => targets === 'all' || targets.groups?.includes(id),
        );
        const orders = new Map(
          (await keysOfTargets(parts, targets)).map((key, index) => [key, order + index * step]),
        );
        await editor.amend([...orders.keys()], ({ key }) => ({ order: orders.get(key) }), {
          groups: moved.map(({ id }) => ({ id, order })),
        });
      }),

    limitSpeed: ({ key, bytesPerSecond }) =>
      tasks.command((editor) => editor.amend([key], () => ({ given: { speedLimit: bytesPerSecond } }))),

    remove: ({ targets }) =>
      tasks.command(async (editor) => {
        const removeGroups = (await context.store.groups())
          .map(({ id }) => id)
          .filter((id) => targets === 'all' || targets.groups?.includes(id));
        const rows = new Set(targets === 'all' ? await context.store.keys() : targets.keys);
        const keys = await keysOfTargets(parts, { keys: [...rows], groups: removeGroups });
        // A download stays while a row or a group still refers to it.
        const references = (download: Download): Pick<Download, 'listed' | 'groups'> => ({
          listed: download.listed && !rows.has(download.key),
          groups: download.groups.filter((id) => !removeGroups.includes(id)),
        });
        const remove: string[] = [];
        const kept: string[] = [];
        for (const download of await tasks.current(keys)) {
          if (!download) continue;
          const { listed, groups } = references(download);
          if (!listed && !groups.length) remove.push(download.key);
          else if (listed !== download.listed || groups.length < download.groups.length)
            kept.push(download.key);
        }
        await editor.stop(remove);
        await editor.amend(kept, references, { remove, removeGroups });
        await pauseFor(parts, editor, kept);
        scheduler.forget(remove);
        scheduler.roomFreed();
      }),
  };
}

/** Trying again cannot help a file that is whole and held back for the user's decision. */
export function isFailing(download: Download): boolean {
  return download.status.state === 'waiting' || (download.status.state === 'blocked' && !isSavable(download));
}
