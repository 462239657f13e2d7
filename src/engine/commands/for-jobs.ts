import { fileNameOf } from '../../formats/files/file-name';
import { sourceOf } from '../../formats/links/source';
import type { JobLink } from '../../model/jobs/group';
import { changed, isWhole, type Download, type Source, type UserChanges } from '../../model/download';
import { POLICIES } from '../http/policies';
import { Throttle } from '../http/throttle';
import type { FoundFile, JobEngine } from '../job-engine';
import type { DownloadEdit } from '../queue/tasks';
import { readBytes } from '../read/read';
import { holdOn } from '../queue/hold';
import { ingest } from '../ingest/ingest';
import { leaveGroup } from './leave-group';
import { newDownload, startedOver } from './new-download';
import { keysOfTargets, type Parts } from './parts';
import { pauseFor, wantedBy } from './pausing';
import { isFailing, requeued } from './queueing';
import { withAsk } from './ranges';

export function createJobEngine(parts: Parts): JobEngine {
  const { context, tasks, scheduler } = parts;
  const { clock, store, http } = context;
  const throttles = new Map<string, Throttle>();
  const download = async (key: string): Promise<Download | undefined> => (await tasks.current([key]))[0];

  const retry = (keys: readonly string[], change: DownloadEdit): Promise<void> =>
    tasks.command(async ({ edit }) => {
      await edit(keys, (download) => (download.status.state === 'paused' ? undefined : change(download)));
      scheduler.forget(keys);
    });

  /** Puts the file's download in the group, making it if there is none. */
  function join(file: FoundFile, changes: UserChanges = {}): Promise<Download> {
    const { key, group, politeness, lenient, anonymous } = file;
    return tasks.command(async (editor) => {
      const old = await download(key);
      const members = [{ group, key, path: key }];
      if (old) {
        await editor.amend([key], (current) => ({ ...carriedOn(current, file), ...changes }), { members });
        return (await download(key)) ?? old;
      }
      const { order = 0 } = (await store.groups()).find(({ id }) => id === group) ?? {};
      const fresh = newDownload(file, {
        listed: false,
        groups: [group],
        order,
        addedAt: clock.date(),
      }).download;
      // Looking beside each file for its checksum would be requests that the job's limits never allowed.
      const made = changed(
        { ...fresh, key },
        { given: { lenient, anonymous }, politeness, checksumSought: true, ...changes },
      );
      await editor.commit({ writes: [{ download: made }], members });
      return made;
    });
  }

  return {
    downloads: (keys) => tasks.current(keys),
    hold() {
      const kind = holdOn(context);
      return kind && { kind };
    },
    quietMs: (url) => http.hosts.of(url).holdUntil - clock.now(),

    request({ within, ...request }, use) {
      if (!within) return http.request(request, POLICIES.lookUp, use);
      const { group, politeness } = within;
      const throttle = throttles.get(group) ?? new Throttle(() => context.settings().downloadSpeedLimit);
      throttles.set(group, throttle);
      return http.request(request, POLICIES.job, use, { politeness, throttle });
    },

    read: (download, range) => readBytes(store, download, range),

    async enqueue(file) {
      scheduler.forget([file.key]);
      return join(file);
    },

    move: (key, event, applies) =>
      tasks.command(({ edit }) => edit([key], (download) => (applies(download) ? { event } : undefined))),

    requeue: (keys) => retry(keys, (download) => (isFailing(download) ? requeued(download) : undefined)),
    refetch: (keys) => retry(keys, (download) => ({ ...startedOver(download), checksumSought: true })),

    addParts: ({ group, members, files }, inPlaceOf) =>
      tasks.command(async ({ stop, commit, edit }) => {
        const { id, order, addedAt } = group;
        const writes = files.map(({ key, lenient, ...link }, rank) => {
          http.admit(link.url);
          const place = { listed: false, groups: [id], order, rank, addedAt };
          const { download } = newDownload({ ...link, name: fileNameOf(link.url) }, place);
          const own: Download = { ...download, key, isPart: true };
          return { download: changed(own, { given: { lenient }, checksumSought: true }) };
        });
        const [row] = inPlaceOf ? await tasks.current([inPlaceOf]) : [];
        if (inPlaceOf && !row?.listed) return;
        const old = await keysOfTargets(parts, { groups: [id] });
        const remove = row && row.groups.length === 0 ? [row.key] : [];
        await stop([...old, ...remove]);
        if (old.length > 0) await commit({ remove: old, removeGroups: [id] });
        await commit({ groups: [group], members, writes, remove });
        if (row) await edit([row.key], () => ({ listed: false }));
      }),

    describe: (change, announce, inView) =>
      tasks.command(async ({ amend }) => {
        const now = (await store.groups()).find(({ id }) => id === change.id);
        const groups = now ? [inView?.(now) ?? change] : [];
        await amend(announce ? [announce] : [], ({ order }) => ({ order }), { groups });
      }),

    relink: (links) =>
      tasks.command(({ edit }) =>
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

    holdRanges: (group, key, ranges) =>
      tasks.command(async (editor) => {
        const { id } = group;
        const held: DownloadEdit = (download) => {
          const groups = [...new Set([...download.groups, id])];
          return {
            groups,
            ...withAsk({ ...download, groups }, { by: id, isJob: true, ranges, total: download.total }),
          };
        };
        await editor.edit([key], held, { groups: [group], members: [{ group: id, key, path: key }] });
        await pauseFor(parts, editor, [key], ({ listed }) => (listed ? [undefined] : []));
      }),

    rangesSaved: (group, key) =>
      tasks.command(({ amend }) =>
        amend(
          [key],
          ({ asks }) => ({
            asks: asks?.map((ask) => (ask.by === group.id ? { ...ask, isSaved: true } : ask)),
          }),
          { groups: [group] },
        ),
      ),

    release: (group, keys) => tasks.command((editor) => leaveGroup(parts, editor, group, keys)),

    async restore(file, reply) {
      const joined = await join(file, { event: { type: 'pause' } });
      if (isWhole(joined)) return;
      await tasks.exclusiveTask(file.key, async (stored) => {
        // What the disk lacks, or gives wrongly, is fetched like any other missing bytes.
        await ingest(context, stored, { source: 0, reply }).catch(() => undefined);
        await stored.update({ sources: joined.sources });
      });
    },
  };
}

/** The job wants the download now. Its other rows stay as the user left them. */
function carriedOn(
  download: Download,
  { url, group, headers, politeness, anonymous }: FoundFile,
): UserChanges {
  const groups = [...new Set([...download.groups, group])];
  const joined = { ...wantedBy(download, [group]), groups };
  if (download.listed || !['paused', 'blocked'].includes(download.status.state)) return joined;
  const sources = download.sources.map((source) => (source.url === url ? { ...source, headers } : source));
  return { ...joined, ...requeued({ ...download, sources }), politeness, given: { anonymous } };
}
