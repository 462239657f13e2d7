import { fileNameOf } from '../../formats/files/file-name';
import { sourceOf } from '../../formats/links/source';
import { changed, type Download, type Source } from '../../model/download';
import type { JobLink } from '../../model/jobs/group';
import { isUnreadPlaylist } from '../../model/jobs/video';
import { POLICIES } from '../http/policies';
import type { SegmentApi } from '../ports';
import type { DownloadEdit } from '../queue/jobs';
import { newDownload, startedOver } from './new-download';
import { keysOfTargets, type Parts } from './parts';
import { isFailing, requeued } from './queueing';

/** Lets a video's segments be downloads like any others. */
export function createSegmentApi(parts: Parts): SegmentApi {
  const { context, jobs, scheduler } = parts;
  const { store, http } = context;
  const retry = (keys: readonly string[], change: DownloadEdit): Promise<void> =>
    jobs.command(async ({ edit }) => {
      await edit(keys, (download) => (download.status.state === 'paused' ? undefined : change(download)));
      scheduler.forget(keys);
    });

  return {
    downloads: (keys) => jobs.current(keys),
    request: (request, use) => http.request(request, POLICIES.lookUp, use),
    requeue: (keys) => retry(keys, (download) => (isFailing(download) ? requeued(download) : undefined)),
    refetch: (keys) => retry(keys, (download) => ({ ...startedOver(download), checksumSought: true })),

    addVideo: ({ group, members, files }, inPlaceOf) =>
      jobs.command(async ({ stop, commit, edit }) => {
        const { id, order, addedAt } = group;
        const writes = files.map(({ key, lenient, ...link }, rank) => {
          http.admit(link.url);
          const place = { listed: false, groups: [id], order, rank, addedAt };
          const { download } = newDownload({ ...link, name: fileNameOf(link.url) }, place);
          const own: Download = { ...download, key, isPart: true };
          return { download: changed(own, { given: { lenient }, checksumSought: true }) };
        });
        const [row] = inPlaceOf ? await jobs.current([inPlaceOf]) : [];
        if (inPlaceOf && !row?.listed) return;
        const old = await keysOfTargets(parts, { groups: [id] });
        const remove = row && row.groups.length === 0 ? [row.key] : [];
        await stop([...old, ...remove]);
        if (old.length > 0) await commit({ remove: old, removeGroups: [id] });
        await commit({ groups: [group], members, writes, remove });
        if (row) await edit([row.key], () => ({ listed: false }));
      }),

    settleRow: (key, event) =>
      jobs.command(({ edit }) => edit([key], (row) => (isUnreadPlaylist(row) ? { event } : undefined))),

    describe: (change, announce) =>
      jobs.command(async ({ amend }) => {
        const groups = (await store.groups()).some(({ id }) => id === change.id) ? [change] : [];
        await amend(announce ? [announce] : [], ({ order }) => ({ order }), { groups });
      }),

    relink: (links) =>
      jobs.command(({ edit }) =>
        edit([...links.keys()], ({ key, sources: [old, ...mirrors] }) => {
          const link = links.get(key) as JobLink;
          const fresh = {
            ...sourceOf(link.url, link.headers),
            headers: link.headers,
            suppliedBy: link.suppliedBy,
          };
          const source: Source = { ...old, ...fresh, resolvedUrl: undefined };
          return { sources: [source, ...mirrors] };
        }),
      ),
  };
}
