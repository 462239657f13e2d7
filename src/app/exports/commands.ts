import { safeName } from '../../formats/files/file-name';
import { segmentsOf } from '../../formats/files/paths';
import { csvOf } from '../../formats/lists/tables/csv';
import { filesIn } from '../../jobs/entries/row-files';
import { blobContent, UNWATCHED } from '../../lib/content';
import type { Performers } from '../../model/command';
import type { Download } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import { currentLink } from '../../model/sources';
import { queueList } from '../../save/results/queue-list';
import { resultsCsv, sha256Sums } from '../../save/results/results';
import { causeOf } from '../../text/causes';
import type { Context } from '../family';
import type { ExportCommands, ExportQueries } from '../interface/exports';
import { filesOf, isJob, madeJobsAmong, recordsOf } from '../saving/many-rows';
import { brokenLinks, brokenLinksTable } from '../sites/broken-links';

export function exportCommands(context: Context): Performers<ExportCommands & ExportQueries> {
  const { storage, destinations, list, emit } = context;

  async function hand(path: string, blob: Blob): Promise<void> {
    await destinations.downloads.write({ path, ...blobContent(blob) }, UNWATCHED);
  }

  /** In the order of the queue, without those that the user has removed. */
  async function wholeList(): Promise<(Download | Group)[]> {
    await list.open();
    const keys = new Set(list.removals.flatMap(({ keys }) => keys));
    const ids = new Set(list.removals.flatMap(({ groups }) => groups));
    return [...list.downloads.values(), ...list.groups.values()]
      .filter((record) => !(isJob(record) ? ids.has(record.id) : keys.has(record.key)))
      .sort((a, b) => a.order - b.order);
  }

  return {
    async exportResults({ rows }) {
      const records = await recordsOf(context, rows);
      const isWholeList = rows.length === (await wholeList()).length;
      const given = { additions: await context.additions.all(), isWholeList };
      const csv = resultsCsv(await filesOf(context, records), madeJobsAmong(records), causeOf, given);
      await hand('keepbytes-results.csv', csv);
    },

    async exportSums({ rows }) {
      const files = await filesOf(context, await recordsOf(context, rows));
      const saved = files.filter(({ download }) => download.status.state === 'saved');
      const lines = sha256Sums(saved);
      if (lines.length > 0) await hand('SHA256SUMS', new Blob(lines));
      const lacks = saved.length - lines.length;
      if (lacks > 0 || saved.length === 0)
        emit({ kind: 'notice', notice: { kind: 'sums-incomplete', saved: saved.length, lacks } });
    },

    async exportQueue() {
      const lists = (await wholeList()).map(async (record) => {
        if (!isJob(record)) return [{ download: record }];
        const files =
          record.kind === 'site' || record.kind === 'archive' ? [] : await filesIn(storage, record.id);
        return files.map((file) => ({ ...file, path: segmentsOf(`${record.name}/${file.path}`).join('/') }));
      });
      await hand('keepbytes-queue.txt', new Blob([queueList((await Promise.all(lists)).flat())]));
    },

    async exportBrokenLinks({ id, describe }) {
      await list.open();
      const table = brokenLinksTable(brokenLinks(await storage.sites.addresses(id)), describe);
      await hand(safeName(`${list.groups.get(id)?.name ?? 'site'} broken links.csv`), csvOf(table));
    },

    async links({ rows }) {
      const records = await recordsOf(context, rows);
      const ofFiles = (await filesOf(context, records)).map(({ download }) => currentLink(download).url);
      const ofJobs = madeJobsAmong(records).map((job) =>
        job.kind === 'site' ? job.crawl.root : job.link.url,
      );
      return [...new Set([...ofFiles, ...ofJobs])];
    },
  };
}
