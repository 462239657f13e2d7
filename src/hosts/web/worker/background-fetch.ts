import type { Engine } from '../../../engine/engine';
import {
  BACKGROUND_FETCH_LOCK,
  parallelSource,
  backgroundLinkOf,
  type BackgroundFetchCommands,
  type BackgroundFetchProgress,
} from '../../../model/background-fetch';
import type { CommandOutput, Performers } from '../../../model/command';
import type { Download } from '../../../model/download';
import { sizeOf } from '../../../lib/range';
import type { CookieJar } from '../../../net/cookie-jar';
import { planRequests, repliesOf, type BackgroundRange } from '../../../net/browser/unattended';

declare const self: ServiceWorkerGlobalScope;

/**
 * Travels in each request's fragment, so that a fetch describes itself to whichever worker hears of its end. It also
 * keeps the addresses distinct, without which Chromium hands one range's reply to every record of a running fetch.
 */
interface Part extends BackgroundRange {
  url: string;
  generation: number;
}

/** Plans Background Fetches, and stores what they bring. */
export class BackgroundFetches {
  readonly commands: Performers<BackgroundFetchCommands> = {
    // The page holds the lock, until it has started the fetch.
    planBackgroundFetch: ({ key }) => this.plan(key),
    reviewBackgroundFetch: async ({ takeBack }) =>
      navigator.locks.request(BACKGROUND_FETCH_LOCK, () => this.review(takeBack)),
  };
  private readonly taken = new Set<string>();
  /** Fetches that this worker ended, whose downloads it has dealt with already. */
  private readonly aborted = new Set<string>();
  /** What a review took back from a fetch that was gone, before the browser's event could say why. */
  private stranded: Download[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly cookies: CookieJar,
  ) {}

  /** Returns the downloads that were still with the browser. One that the user cancelled in the browser is paused. */
  async ended(fetching: BackgroundFetchRegistration, cancelled: boolean): Promise<Download[]> {
    return navigator.locks.request(BACKGROUND_FETCH_LOCK, async () => {
      await this.collect(fetching, true);
      if (this.aborted.delete(fetching.id) || (await currentFetch())) return [];
      const held = [...this.stranded.splice(0), ...(await this.engine.withBrowser())];
      if (cancelled) await this.engine.commands.pause({ targets: { keys: held.map(({ key }) => key) } });
      else await this.takeBack();
      return held;
    });
  }

  private async plan(added: string): Promise<CommandOutput<'planBackgroundFetch'>> {
    const { commands, settings } = this.engine;
    const keys = new Set([...(await this.engine.withBrowser()).map(({ key }) => key), added]);
    await this.review(true);
    this.stranded = [];
    const parts: Part[] = [];
    const names: string[] = [];
    for (const download of await this.engine.downloads([...keys])) {
      const link = download && backgroundLinkOf(download, settings());
      if (!link) continue;
      const { key, sources, name, total = 0 } = download;
      // One that was with the browser may have finished just now.
      const { generation, ranges } = await commands.handToBrowser({ key }).catch((error: unknown) => {
        if (key === added) throw error;
        return { generation: download.generation, ranges: [] };
      });
      const relayed = sources[parallelSource(download)]?.route === 'relay';
      // An open end would not survive JSON, nor count toward the fetch's total.
      for (const { start, end } of ranges)
        parts.push({ url: key, generation, link, relayed, range: { start, end: Math.min(end, total) } });
      names.push(name);
    }
    const planned = await planRequests(parts, settings(), this.cookies);
    return {
      title: names.join(', '),
      total: sizeOf(parts.map(({ range }) => range)),
      requests: planned.map(({ url, init }, index) => ({
        url: `${url}#${encodeURIComponent(JSON.stringify(parts[index]))}`,
        init,
      })),
    };
  }

  private async review(takeBack = false): Promise<BackgroundFetchProgress | undefined> {
    const fetching = await currentFetch();
    const parts = fetching ? await this.collect(fetching, false) : [];
    const held = new Map((await this.engine.withBrowser()).map(({ key, generation }) => [key, generation]));
    const wanted = parts.length > 0 && parts.every(({ url, generation }) => held.get(url) === generation);
    if (fetching && wanted && !takeBack)
      return { downloaded: fetching.downloaded, total: fetching.downloadTotal };
    const returned = await this.takeBack();
    // Only a fetch that still runs can be aborted.
    if (fetching && (await fetching.abort())) this.aborted.add(fetching.id);
    else this.stranded.push(...returned);
    return undefined;
  }

  /** Passes each finished range through the engine's checks, once. Returns all its ranges. */
  private async collect(fetching: BackgroundFetchRegistration, ended: boolean): Promise<Part[]> {
    const parts: Part[] = [];
    // A fetch that has just ended may refuse, and its own event then brings the records.
    for (const { request, responseReady } of await fetching.matchAll().catch(() => [])) {
      const part = JSON.parse(decodeURIComponent(new URL(request.url).hash.slice(1))) as Part;
      parts.push(part);
      const ready = ended ? responseReady : Promise.race([responseReady, undefined]);
      const response = await ready.catch(() => undefined);
      if (!response || this.taken.has(request.url)) continue;
      this.taken.add(request.url);
      // A range that is lost here is still missing when the engine takes over, which then finds the cause.
      await this.take(part, response).catch(console.warn);
    }
    if (ended) this.taken.clear();
    return parts;
  }

  private async take(part: Part, response: Response): Promise<void> {
    for (const { asked, reply } of await repliesOf(part, response))
      await this.engine.ingest(part.url, part.generation, asked, reply);
  }

  private async takeBack(): Promise<Download[]> {
    const held = await this.engine.withBrowser();
    for (const { key } of held) await this.engine.commands.takeBack({ key });
    return held;
  }
}

async function currentFetch(): Promise<BackgroundFetchRegistration | undefined> {
  const { backgroundFetch } = self.registration;
  const [id] = (await backgroundFetch?.getIds()) ?? [];
  return id === undefined ? undefined : backgroundFetch?.get(id);
}
