import type { Engine } from '../engine/engine';
import {
  LENDING_LOCK,
  lendingSource,
  linkToLend,
  type BackgroundCommands,
  type JobProgress,
} from '../model/background';
import type { CommandOutput, Performers } from '../model/command';
import type { Download } from '../model/download';
import { sizeOf } from '../model/range';
import { planRequests, repliesOf, type Errand } from '../routes/unattended';

declare const self: ServiceWorkerGlobalScope;

/**
 * Travels in each request's fragment, so that a job describes itself to whichever worker hears of its end. It also
 * keeps the addresses distinct, without which Chromium hands one range's reply to every record of a running job.
 */
interface Loan extends Errand {
  url: string;
  generation: number;
}

/** Lends downloads to the browser, and takes back what it fetched. */
export class Background {
  readonly commands: Performers<BackgroundCommands> = {
    // The page holds the lock, until it has started the job.
    planJob: ({ url }) => this.plan(url),
    reviewJob: async ({ takeBack }) => navigator.locks.request(LENDING_LOCK, () => this.review(takeBack)),
  };
  private readonly taken = new Set<string>();
  /** Jobs that this worker ended, whose downloads it has dealt with already. */
  private readonly aborted = new Set<string>();
  /** What a review took back from a job that was gone, before the browser's event could say why. */
  private stranded: Download[] = [];

  constructor(private readonly engine: Engine) {}

  /** Returns the downloads that were still lent. One that the user cancelled in the browser is paused. */
  async ended(job: BackgroundFetchRegistration, cancelled: boolean): Promise<Download[]> {
    return navigator.locks.request(LENDING_LOCK, async () => {
      await this.collect(job, true);
      if (this.aborted.delete(job.id) || (await currentJob())) return [];
      const lent = [...this.stranded.splice(0), ...(await this.lent())];
      if (cancelled) await this.engine.commands.pause({ targets: { urls: lent.map(({ url }) => url) } });
      else await this.reclaim();
      return lent;
    });
  }

  private async plan(added: string): Promise<CommandOutput<'planJob'>> {
    const { commands, settings } = this.engine;
    const urls = new Set([...(await this.lent()).map(({ url }) => url), added]);
    await this.review(true);
    this.stranded = [];
    const loans: Loan[] = [];
    const names: string[] = [];
    for (const download of await this.engine.downloads([...urls])) {
      const link = download && linkToLend(download, settings());
      if (!link) continue;
      const { url, sources, name, total = 0 } = download;
      // One that was lent before may have finished just now.
      const { generation, ranges } = await commands.lend({ url }).catch((error: unknown) => {
        if (url === added) throw error;
        return { generation: download.generation, ranges: [] };
      });
      const relayed = sources[lendingSource(download)]?.route === 'relay';
      // An open end would not survive JSON, nor count toward the job's total.
      for (const { start, end } of ranges)
        loans.push({ url, generation, link, relayed, range: { start, end: Math.min(end, total) } });
      names.push(name);
    }
    const planned = await planRequests(loans, settings());
    return {
      title: names.join(', '),
      total: sizeOf(loans.map(({ range }) => range)),
      requests: planned.map(({ url, init }, index) => ({
        url: `${url}#${encodeURIComponent(JSON.stringify(loans[index]))}`,
        init,
      })),
    };
  }

  private async review(takeBack = false): Promise<JobProgress | undefined> {
    const job = await currentJob();
    const loans = job ? await this.collect(job, false) : [];
    const lent = new Map((await this.lent()).map(({ url, generation }) => [url, generation]));
    const wanted = loans.length > 0 && loans.every(({ url, generation }) => lent.get(url) === generation);
    if (job && wanted && !takeBack) return { downloaded: job.downloaded, total: job.downloadTotal };
    const returned = await this.reclaim();
    // Only a job that still runs can be aborted.
    if (job && (await job.abort())) this.aborted.add(job.id);
    else this.stranded.push(...returned);
    return undefined;
  }

  /** Passes each finished range through the engine's checks, once. Returns all the job's loans. */
  private async collect(job: BackgroundFetchRegistration, ended: boolean): Promise<Loan[]> {
    const loans: Loan[] = [];
    // A job that has just ended may refuse, and its own event then brings the records.
    for (const { request, responseReady } of await job.matchAll().catch(() => [])) {
      const loan = JSON.parse(decodeURIComponent(new URL(request.url).hash.slice(1))) as Loan;
      loans.push(loan);
      const ready = ended ? responseReady : Promise.race([responseReady, undefined]);
      const response = await ready.catch(() => undefined);
      if (!response || this.taken.has(request.url)) continue;
      this.taken.add(request.url);
      // A range that is lost here is still missing when the engine takes over, which then finds the cause.
      await this.take(loan, response).catch(console.warn);
    }
    if (ended) this.taken.clear();
    return loans;
  }

  private async take(loan: Loan, response: Response): Promise<void> {
    for (const { asked, reply } of await repliesOf(loan, response))
      await this.engine.ingest(loan.url, loan.generation, asked, reply);
  }

  private async lent(): Promise<Download[]> {
    return this.engine.withBrowser();
  }

  private async reclaim(): Promise<Download[]> {
    const lent = await this.lent();
    for (const { url } of lent) await this.engine.commands.reclaim({ url });
    return lent;
  }
}

async function currentJob(): Promise<BackgroundFetchRegistration | undefined> {
  const { backgroundFetch } = self.registration;
  const [id] = (await backgroundFetch?.getIds()) ?? [];
  return id === undefined ? undefined : backgroundFetch?.get(id);
}
