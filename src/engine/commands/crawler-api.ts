import { changed, isWhole, type Download, type UserChanges } from '../../model/download';
import { POLICIES } from '../http/policies';
import { Throttle } from '../http/throttle';
import type { CrawledFile, CrawlerApi } from '../ports';
import { readBytes, unlessUnreadable } from '../read/read';
import { withinHours } from '../../model/hours';
import { ingest } from '../ingest/ingest';
import { leaveGroup } from './leave-group';
import { newDownload } from './new-download';
import type { Parts } from './parts';
import { requeued } from './queueing';

/** Lets a crawler make requests, and leave large files to the queue. */
export function createCrawlerApi(parts: Parts): CrawlerApi {
  const { context, jobs, scheduler } = parts;
  const { clock, store } = context;
  const throttles = new Map<string, Throttle>();
  const download = async (key: string): Promise<Download | undefined> => (await jobs.current([key]))[0];

  /** Puts the file's download in the group, making it if there is none. */
  function join(file: CrawledFile, changes: UserChanges = {}): Promise<Download> {
    const { key, group, politeness, lenient, anonymous } = file;
    return jobs.command(async (editor) => {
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
      // Looking beside each file for its checksum would be requests that the crawler's rules never allowed.
      const made = changed(
        { ...fresh, key },
        { given: { lenient, anonymous }, politeness, checksumSought: true, ...changes },
      );
      await editor.commit({ writes: [{ download: made }], members });
      return made;
    });
  }

  return {
    download,
    isWithinHours: () => withinHours(context.settings().hours, clock.date()),
    quietMs: (url) => context.http.hosts.of(url).holdUntil - clock.now(),

    request(request, use) {
      const { group, politeness, ...asked } = request;
      const throttle = throttles.get(group) ?? new Throttle(() => context.settings().downloadSpeedLimit);
      throttles.set(group, throttle);
      return context.http.request(asked, POLICIES.crawl, use, { politeness, throttle });
    },

    read: (whole) => readBytes(store, whole).catch(unlessUnreadable),

    async enqueue(file) {
      scheduler.forget([file.key]);
      return join(file);
    },

    pause: (key) =>
      jobs.command((editor) =>
        editor.edit([key], ({ listed }) => (listed ? undefined : { event: { type: 'pause' } })),
      ),

    release: (group, keys) => jobs.command((editor) => leaveGroup(parts, editor, group, keys)),

    async restore(file, reply) {
      const joined = await join(file, { event: { type: 'pause' } });
      if (isWhole(joined)) return;
      await jobs.exclusiveTask(file.key, async (stored) => {
        // What the disk lacks, or gives wrongly, is fetched like any other missing bytes.
        await ingest(context, stored, { source: 0, reply }).catch(() => undefined);
        await stored.update({ sources: joined.sources });
      });
    },
  };
}

/** A download that has a row of its own stays as the user left it. */
function carriedOn(
  download: Download,
  { url, group, headers, politeness, anonymous }: CrawledFile,
): UserChanges {
  const groups = [...new Set([...download.groups, group])];
  if (download.listed || !['paused', 'blocked'].includes(download.status.state)) return { groups };
  const sources = download.sources.map((source) => (source.url === url ? { ...source, headers } : source));
  return { ...requeued({ ...download, sources }), groups, politeness, given: { anonymous } };
}
