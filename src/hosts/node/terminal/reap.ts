// `keepbytes reap`: the app's site job and its export. The export's manifest is what a later run goes on from.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startOf } from '../../../formats/links/start-address';
import { brokenLinks } from '../../../app/sites/broken-links';
import { restoreExport } from '../../../app/sites/rescan';
import { addHeader } from '../../../formats/http/request-header';
import { withoutSecrets } from '../../../formats/links/link-secrets';
import { hostPatternOf } from '../../../formats/web/host-pattern';
import { unusable } from '../../../formats/unusable';
import { entriesOf } from '../../../jobs/entries/entries';
import type { Entries, Entry } from '../../../jobs/entries/entry';
import { manifestsIn } from '../../../jobs/site/export/earlier-export';
import { readSite, type Site } from '../../../jobs/site/export/site';
import { UNWATCHED } from '../../../lib/content';
import { storedBytes, type FileSpec } from '../../../model/download';
import type { SiteGroup } from '../../../model/jobs/group';
import { DEFAULT_REAP_OPTIONS, hasEnded, type ReapOptions } from '../../../model/jobs/reap';
import { isCurrent, type Address } from '../../../model/jobs/reap-address';
import { hostOf, keyOf } from '../../../model/link';
import type { Problem } from '../../../model/problem';
import { folderDestination } from '../../../save/folder/destination';
import { save } from '../../../save/save';
import type { Dated } from '../../../storage/disk/folder';
import type { Storage } from '../../../storage/storage';
import { causeOf } from '../../../text/causes';
import { counted, someOf } from '../../../text/units';
import { stopwatch } from '../download/clock';
import { openHost, type Host } from '../download/host';
import { deleteGone } from '../download/prune';
import { Failed, failedBy, shown } from '../download/run';
import type { FileProgress, FileResult } from '../download/types';
import type { Options } from '../library/api';
import { ruleAt, withLogins } from '../library/logins';
import type { ReapFlags } from './flags';
import { ReapedParts } from './reaped-parts';
import { spoolPages } from './spool';

const LOOK_MS = 100;
/** A later run knows only what the export has, so that is written while the reap runs, at ever longer intervals. */
const CHECKPOINT = { firstMs: 5000, growth: 1.5 };

export async function reap(link: string, flags: ReapFlags, given: Options): Promise<FileResult[]> {
  const start = startOf(link.trim());
  const options = reapOptionsOf(flags);
  const request: FileSpec = { url: start };
  for (const line of given.headers ?? []) addHeader(request, line);
  const hostRules = [{ ...ruleAt(new URL(start)), headers: request.headers }];
  const host = await openHost(await withLogins(start, { ...given, settings: { hostRules } }), {
    changed: (download) => parts.changed(download),
  });
  const parts: ReapedParts = new ReapedParts(host, given.signal ?? UNWATCHED.signal);
  const closeSpool = spoolPages(host.parts.memory.sites, host.folder.root);
  try {
    host.allow(start);
    const id = await begin(host, { start, options, acceptsLoss: flags.accept }, given.signal);
    const results = await new Run(host, parts, id, flags, given).toEnd();
    for (const result of results) given.onResult?.(result);
    return results;
  } finally {
    await host.close().finally(closeSpool);
  }
}

function reapOptionsOf(flags: ReapFlags): ReapOptions {
  const { depth, maxAddresses, maxQueries, host = [], include = [], exclude = [], delay = 0, robots } = flags;
  if (flags.collect && depth === 0)
    throw unusable('For the files of one page, use: keepbytes get LINK --include PATTERN');
  return {
    ...DEFAULT_REAP_OPTIONS,
    ...{ depth, maxAddresses, maxQueries },
    purpose: flags.collect ? 'collect' : 'mirror',
    scope: host.length > 0 ? 'hosts' : flags.wholeHost ? 'host' : 'folder',
    hosts: host.map(hostPatternOf),
    only: include,
    never: exclude,
    obeyRobots: robots,
    obeyCrawlDelay: robots,
    connections: flags.connections ?? DEFAULT_REAP_OPTIONS.connections,
    delayMs: Math.round(delay * 1000),
  };
}

async function begin(
  { service: { commands }, folder }: Host,
  input: { start: string; options: ReapOptions; acceptsLoss?: boolean },
  signal = UNWATCHED.signal,
): Promise<string> {
  const start = withoutSecrets(keyOf(input.start));
  const earlier = (await manifestsIn(folder)).find((manifest) => manifest.start === start);
  const { id } = await commands.reap({ ...input, restoring: earlier?.root });
  if (!earlier) return id;
  await restoreExport(folder, earlier, (files) => commands.restoreReaped({ id, files }), {
    ...UNWATCHED,
    signal,
  });
  signal.throwIfAborted();
  await commands.resume({ targets: { groups: [id] } });
  return id;
}

class Run {
  constructor(
    private readonly host: Host,
    private readonly parts: ReapedParts,
    private readonly id: string,
    private readonly flags: ReapFlags,
    private readonly options: Options,
  ) {}

  async toEnd(): Promise<FileResult[]> {
    const { job, stalled } = await this.follow();
    await this.parts.settled;
    await this.host.service.commands.pause({ targets: { groups: [this.id] } });
    const files = await this.export(job).catch((error: unknown) => [
      { link: shown(job.link.url), ...failedBy(error) },
    ]);
    this.options.signal?.throwIfAborted();
    const broken = brokenLinks(await this.host.storage.sites.addresses(this.id)).map(
      ({ url, problem, linkedFrom }) => {
        const result = failed(url, problem!);
        const from = linkedFrom.length > 0 ? ` Linked from ${someOf(linkedFrom, 2)}` : '';
        return { ...result, cause: result.cause + from };
      },
    );
    const problem = stalled ?? job.status.problem;
    return [
      ...files,
      ...broken,
      ...(problem ? [{ ...failed(job.link.url, problem), gaveUp: !!stalled }] : []),
    ];
  }

  /** Until it has ended, needs the user, is interrupted, or has made no progress for too long. */
  private async follow(): Promise<{ job: SiteGroup; stalled?: Problem }> {
    const { signal, giveUpAfter = 300 } = this.options;
    const startedAt = performance.now();
    const lap = stopwatch(this.host.clock);
    let [standing, idleMs, checkpointMs] = ['', 0, CHECKPOINT.firstMs];
    for (;;) {
      await this.parts.settled;
      const [job] = (await this.host.storage.groups()) as [SiteGroup];
      const { status, crawl, tally } = job;
      if (hasEnded(status) || status.state === 'blocked' || signal?.aborted) return { job };
      const now = performance.now();
      const stands = JSON.stringify([crawl.counts, tally.stored]);
      idleMs += lap();
      if (stands !== standing) [standing, idleMs] = [stands, 0];
      const pauseMs = Math.max(crawl.crawlDelayMs ?? 0, job.selection.delayMs);
      if (giveUpAfter > 0 && idleMs > giveUpAfter * 1000 + pauseMs)
        return { job, stalled: status.problem ?? { kind: 'stalled', host: hostOf(job.link.url) } };
      await this.show(job, now - startedAt);
      if (now - startedAt > checkpointMs) {
        // The last export reports a folder that cannot be written.
        await this.export(job).catch(() => undefined);
        checkpointMs = (performance.now() - startedAt) * CHECKPOINT.growth;
      }
      await sleep(LOOK_MS);
    }
  }

  private async show(
    { crawl: { counts }, status, name, link, tally }: SiteGroup,
    elapsedMs: number,
  ): Promise<void> {
    const total = Object.values(counts).reduce((sum, count) => sum + count, 0) - (counts.skipped ?? 0);
    const live = this.host.service.engine.live();
    const downloads = await this.host.storage.downloads(live.map(({ key }) => key));
    const files = downloads.flatMap((download, index): FileProgress[] =>
      download
        ? [
            {
              link: download.key,
              path: resolve(download.name),
              state: 'running',
              stored: storedBytes(download),
              size: download.total,
              speed: live[index]!.speed,
              elapsedMs,
            },
          ]
        : [],
    );
    if (status.problem)
      files.push({
        link: link.url,
        path: resolve(name),
        state: 'waiting',
        stored: tally.stored,
        speed: 0,
        elapsedMs,
        cause: causeOf(status.problem),
      });
    this.options.onProgress?.({ files, ended: total - (counts.waiting ?? 0), total });
  }

  private async export(job: SiteGroup): Promise<FileResult[]> {
    const { storage, folder, disk } = this.host;
    const deletes = this.flags.delete && hasEnded(job.status);
    const gone = deletes
      ? (await readSite(storage, job.id)).files.filter(({ address }) => isGone(address))
      : [];
    const made = await entriesOf(deletes ? withoutGone(storage) : storage, job, {
      folder,
      adjust: this.flags.adjustLinks,
      rereads: true,
    });
    const site = made.site!;
    if (site.files.length === 0 || !(hasEnded(job.status) || onlyAdds(job, site))) return [];
    const mayReplace = async (): Promise<boolean> => Boolean(this.flags.overwrite);
    // The reap may go on, and needs its bytes until it has ended.
    const saver = { storage, saved: async () => undefined, mayReplace };
    const kept = await save(saver, dated(made.entries, site), folderDestination(disk, folder), UNWATCHED);
    if (hasEnded(job.status)) this.tellOf(site);
    const exported = new Set(site.files.map(({ path }) => path));
    for (const { path } of gone)
      for (const record of exported.has(path) ? [] : await disk.written.at(path))
        if (record.job === job.id && record.path === path)
          await deleteGone(this.host, record, (text) => this.options.onNote?.(text));
    const inTheWay = new Set(kept.map(({ path }) => path));
    for (const { download, path } of site.files)
      if (download && !inTheWay.has(path)) this.parts.exported(download);
    const files = new Map(
      site.files.filter(({ address }) => isCurrent(address)).map((file) => [file.path, file]),
    );
    return [...files.values()].map(({ url, path, copy, address }): FileResult => {
      const place = { link: shown(url), path: resolve(this.host.dir, path) };
      if (inTheWay.has(path)) return { ...place, ...failedBy(new Failed({ kind: 'in-the-way' })) };
      const file = statSync(place.path, { throwIfNoEntry: false });
      const isWritten = address.outcome !== 'unchanged' || !file || file.ctimeMs > performance.timeOrigin;
      return { ...place, state: isWritten ? 'saved' : 'unchanged', proof: copy.proof, size: file?.size };
    });
  }

  private tellOf({ reap, files }: Site): void {
    const old = files.filter(({ address }) => !isCurrent(address)).map(({ path }) => path);
    if (old.length > 0)
      this.options.onNote?.(
        `Kept from an earlier run: ${counted(old.length, 'file')} that the site did not give (${someOf(old)}).`,
      );
    if (reap.needsServer)
      this.options.onNote?.('Its scripts need a server. To read it, run keepbytes --browse with its folder.');
  }
}

/** The site has answered 404 or 410 for a file that it had. An error, or a page that nothing links to, is not that. */
const isGone = ({ outcome }: Address): boolean => outcome === 'gone';

/** The reap as if it had no copies of what is gone, so that the export neither lists them nor links to them. */
function withoutGone(storage: Storage): Storage {
  const addresses = async (id: string): Promise<Address[]> =>
    (await storage.sites.addresses(id)).map((one) => (isGone(one) ? { ...one, copy: undefined } : one));
  return { ...storage, sites: { ...storage.sites, addresses } };
}

async function* dated(entries: Entries, { files }: Site): AsyncGenerator<Entry & Dated> {
  const dates = new Map(files.map(({ path, copy }) => [path, Date.parse(copy.lastModified ?? '')]));
  for await (const entry of entries) {
    const date = dates.get(entry.path);
    yield date ? { ...entry, modified: new Date(date) } : entry;
  }
}

/** Only a whole run can tell a new version of a site from a holding page, so an unfinished one replaces nothing. */
function onlyAdds({ crawl, status }: SiteGroup, { files }: Site): boolean {
  const isSame = files.every(({ address: { before }, copy }) => !before || before === copy.sha256);
  return isSame && !crawl.counts.redirected && status.problem?.kind !== 'site-shrunk';
}

function failed(url: string, failure: Problem): FileResult {
  return { link: shown(keyOf(url)), ...failedBy(new Failed(failure)) };
}
