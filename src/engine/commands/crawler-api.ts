import { joinBytes, type Bytes } from '../../model/bytes';
import { withinHours } from '../../model/hours';
import { changed, isFreed, lastWholeOf, type Download, type UserChanges } from '../../model/download';
import type { Member } from '../../model/group';
import { POLICIES } from '../http/policies';
import { Throttle } from '../http/throttle';
import type { CrawledFile, CrawlerApi, Write } from '../ports';
import type { Editor } from '../queue/jobs';
import { ingest } from '../verify/ingest';
import { completedFrom } from '../verify/whole-reply';
import { newDownload } from './new-download';
import type { Parts } from './parts';
import { requeued } from './queueing';

interface Joining {
  file: CrawledFile;
  write: Write;
}

/** Lets a crawler make first requests and hand their files to the engine. */
export function createCrawlerApi({ context, jobs, scheduler }: Parts): CrawlerApi {
  const { clock, store } = context;
  const throttles = new Map<string, Throttle>();
  let last: Promise<unknown> = Promise.resolve();
  let next: { joinings: Joining[]; done: Promise<void> } | undefined;

  /** Puts the write in place of any older version, which stays until it is whole. Files that arrive during a commit share the next one. */
  function join(file: CrawledFile, write: Write): Promise<void> {
    if (!next) {
      const joinings: Joining[] = [];
      const done = last.then(() => jobs.command((editor) => commit(editor, joinings)));
      last = done.catch(() => undefined);
      next = { joinings, done };
    }
    next.joinings.push({ file, write });
    return next.done;
  }

  async function commit(editor: Editor, joinings: Joining[]): Promise<void> {
    next = undefined;
    const urls = joinings.map(({ file }) => file.url);
    await editor.stop(urls);
    const [groups, stored] = await Promise.all([store.groups(), jobs.current(urls)]);
    const writes = new Map<string, Write>();
    const members: Member[] = [];
    for (const [index, { file, write }] of joinings.entries()) {
      const group = groups.find(({ id }) => id === file.group);
      if (!group) continue;
      const old = writes.get(file.url)?.download ?? stored[index];
      const download = {
        ...write.download,
        generation: old ? old.generation + 1 : 0,
        previous: write.put ? undefined : old && lastWholeOf(old),
        listed: old?.listed ?? false,
        order: old?.order ?? group.order,
        groups: [...new Set([...(old?.groups ?? []), group.id])],
      };
      if (!old?.groups.includes(group.id)) members.push(memberOf(file, download));
      writes.set(file.url, { download, put: write.put, clear: Boolean(old) });
    }
    await editor.commit({ writes: [...writes.values()], members });
  }

  function freshOf({ politeness, lenient, addedAt = clock.date(), ...file }: CrawledFile): Download {
    const { download } = newDownload(file, { listed: false, groups: [], order: 0, addedAt });
    // Looking beside each large file for its checksum would be requests that the reap's rules never allowed.
    return {
      ...changed(download, { given: { lenient } }),
      politeness,
      trustLength: true,
      checksumSought: true,
    };
  }

  return {
    isWithinHours: () => withinHours(context.settings().hours, clock.date()),

    request(request, use) {
      const { group, politeness, headers, ...asked } = request;
      const throttle = throttles.get(group) ?? new Throttle(() => context.settings().downloadSpeedLimit);
      throttles.set(group, throttle);
      return context.http.request(asked, POLICIES.crawl, use, { politeness, headers, throttle });
    },

    copyOf: async (url) => (await jobs.current([url]))[0],

    async read(download) {
      const chunks = await store.chunks(download, { start: 0, end: Infinity });
      const parts = await Promise.all(chunks.map(({ start }) => store.readChunk(download, start)));
      const bytes = joinBytes(parts.filter((part): part is Bytes => part !== undefined));
      return bytes.length === download.total ? bytes : undefined;
    },

    async keep(file, reply) {
      const write = await completedFrom(context, freshOf(file), reply);
      await join(file, write);
      return write.download;
    },

    async enqueue(file, { afresh }) {
      const [old] = await jobs.current([file.url]);
      if (afresh || !old || isFreed(old)) await join(file, { download: freshOf(file) });
      else {
        const members = old.groups.includes(file.group) ? [] : [memberOf(file, old)];
        await jobs.command((editor) =>
          editor.amend([file.url], (download) => carriedOn(download, file), { members }),
        );
      }
      scheduler.forget([file.url]);
    },

    async restore(file, reply) {
      await join(file, { download: changed(freshOf(file), { event: { type: 'pause' } }) });
      await jobs.exclusiveTask(file.url, async (stored) => {
        // What the disk lacks, or gives wrongly, is fetched like any other missing bytes.
        await ingest(context, stored, { source: 0, reply }).catch(() => undefined);
        await stored.update({ sources: freshOf(file).sources });
      });
    },
  };
}

function memberOf({ group, url }: CrawledFile, { name }: Download): Member {
  return { group, url, path: name };
}

/** A download that has a row of its own stays as the user left it. */
function carriedOn(download: Download, { group, headers, politeness }: CrawledFile): UserChanges {
  const groups = [...new Set([...download.groups, group])];
  if (download.listed || !['paused', 'blocked'].includes(download.status.state)) return { groups };
  const sources = download.sources.map((source) =>
    source.url === download.url ? { ...source, headers } : source,
  );
  return { ...requeued({ ...download, sources }), groups, politeness };
}
