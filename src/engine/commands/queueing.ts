import type { EngineCommands, Performers } from '../../model/command';
import { awaitsHash, isSavable, needsEngine, type Download } from '../../model/download';
import { reinstated } from '../verify/sources';
import { startedOver } from './new-download';
import { urlsOf, type Parts } from './parts';

type Names = 'pause' | 'resume' | 'remove' | 'startNow' | 'reorder' | 'limitSpeed' | 'startOver';

export function requeued(download: Download): Partial<Download> {
  return { state: 'queued', problem: undefined, retryAt: undefined, sources: reinstated(download) };
}

export function queueingCommands(parts: Parts): Performers<Pick<EngineCommands, Names>> {
  const { context, jobs, scheduler } = parts;
  /** Jobs are ended only for the downloads that will change. */
  const editWhere = async (
    urls: string[],
    applies: (download: Download) => boolean,
    changes: (download: Download) => Partial<Download>,
  ): Promise<string[]> => {
    const chosen = (await jobs.current(urls)).flatMap((download) =>
      download && applies(download) ? download.url : [],
    );
    await jobs.edit(chosen, (download) => (applies(download) ? changes(download) : undefined));
    return chosen;
  };

  return {
    pause: ({ targets }) =>
      jobs.command(async () => {
        const paused = {
          state: 'paused',
          problem: undefined,
          retryAt: undefined,
          forced: false,
          lent: false,
        } as const;
        await editWhere(await urlsOf(parts, targets), isUnderWay, () => paused);
      }),

    resume: ({ targets, only }) =>
      jobs.command(async () => {
        const applies = (download: Download): boolean =>
          download.state === 'paused' ? only !== 'failing' : only !== 'paused' && isFailing(download);
        scheduler.forget(await editWhere(await urlsOf(parts, targets), applies, requeued));
      }),

    startNow: ({ url }) =>
      jobs.command(async () => {
        scheduler.forget(
          await editWhere([url], (download) => download.state === 'paused' || isFailing(download), requeued),
        );
        await jobs.amend([url], (download) => (isUnderWay(download) ? { forced: true } : undefined));
      }),

    startOver: ({ url }) =>
      jobs.command(async () => {
        // A newer version cannot have the old one's checksum.
        const outdated = { checksum: undefined, hasPieces: false };
        await jobs.edit([url], (download) => ({
          ...startedOver(download),
          ...(download.problem?.kind === 'newer-version' && outdated),
        }));
        scheduler.forget([url]);
        scheduler.roomFreed();
      }),

    reorder: ({ targets, order, step = 0 }) =>
      jobs.command(async () => {
        const moved = (await context.store.groups()).filter(
          ({ id }) => targets === 'all' || targets.groups?.includes(id),
        );
        const orders = new Map(
          (await urlsOf(parts, targets)).map((url, index) => [url, order + index * step]),
        );
        await jobs.amend([...orders.keys()], ({ url }) => ({ order: orders.get(url) }), {
          groups: moved.map((group) => ({ ...group, order })),
        });
      }),

    limitSpeed: ({ url, bytesPerSecond }) =>
      jobs.command(() => jobs.amend([url], () => ({ speedLimit: bytesPerSecond }))),

    remove: ({ targets, onlySaved }) =>
      jobs.command(async () => {
        const removeGroups: string[] = [];
        const urls = new Set(targets === 'all' ? await context.store.keysFrom('') : targets.urls);
        const rows = new Set(urls);
        for (const { id } of await context.store.groups()) {
          if (targets !== 'all' && !targets.groups?.includes(id)) continue;
          const members = await urlsOf(parts, { groups: [id] });
          if (onlySaved && (await jobs.current(members)).some((download) => download && !download.freed))
            continue;
          removeGroups.push(id);
          for (const url of members) urls.add(url);
        }
        // A download stays while a row or a group still refers to it.
        const references = (download: Download): Pick<Download, 'listed' | 'groups'> => ({
          listed: download.listed && !(rows.has(download.url) && (!onlySaved || download.freed)),
          groups: download.groups.filter((id) => !removeGroups.includes(id)),
        });
        const remove: string[] = [];
        const kept: string[] = [];
        for (const download of await jobs.current([...urls])) {
          if (!download) continue;
          const { listed, groups } = references(download);
          if (!listed && !groups.length) remove.push(download.url);
          else if (listed !== download.listed || groups.length < download.groups.length)
            kept.push(download.url);
        }
        await jobs.stop(remove);
        await jobs.amend(kept, references, { remove, removeGroups });
        scheduler.forget(remove);
        scheduler.roomFreed();
      }),
  };
}

function isUnderWay(download: Download): boolean {
  return Boolean(download.lent) || (needsEngine(download) && !awaitsHash(download));
}

/** Trying again cannot help a file that is whole and held back for the user's decision. */
function isFailing(download: Download): boolean {
  return download.state === 'waiting' || (download.state === 'blocked' && !isSavable(download));
}
