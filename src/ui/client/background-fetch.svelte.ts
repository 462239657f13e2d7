import { BACKGROUND_FETCH_LOCK, type BackgroundFetchProgress } from '../../model/background-fetch';
import { ProblemError } from '../../model/problem';
import { notices } from '../state/notices.svelte';
import { host } from './host';
import { send } from './send';

interface WithBackgroundFetch extends ServiceWorkerRegistration {
  backgroundFetch: {
    fetch(
      id: string,
      requests: Request[],
      options: { title: string; downloadTotal: number },
    ): Promise<unknown>;
  };
}

const REVIEW_MS = 2000;
/** Chromium waits 20 seconds before it tries a failed range again. */
const STALL_MS = 45_000;

/** The page's side of Background Fetch, which goes on fetching with every tab closed. */
class BackgroundFetches {
  /** Android may stop a browser that is out of sight, and a streamed save with it. A Background Fetch outlasts that. */
  get isNeeded(): boolean {
    return host.needsTab && 'BackgroundFetchManager' in window && /Android/.test(navigator.userAgent);
  }

  progress = $state.raw<BackgroundFetchProgress>();

  /** Must follow a click. */
  async handToBrowser(key: string): Promise<void> {
    try {
      await navigator.locks.request(BACKGROUND_FETCH_LOCK, async () => {
        const { title, total, requests } = await send('planBackgroundFetch', { key });
        const { backgroundFetch } = (await navigator.serviceWorker.ready) as WithBackgroundFetch;
        const made = requests.map((request) => new Request(request.url, request.init));
        // The total makes the browser stop a server that sends more than was asked for.
        if (made.length)
          await backgroundFetch.fetch(crypto.randomUUID(), made, { title, downloadTotal: total });
      });
      if (Notification.permission === 'default') void Notification.requestPermission();
    } catch (error) {
      if (error instanceof ProblemError) notices.fail(error);
      else notices.show({ text: refusalOf(error as Error), failure: true });
    } finally {
      await this.review();
    }
  }

  async review(takeBack = false): Promise<void> {
    this.progress = await send('reviewBackgroundFetch', { takeBack });
  }

  /** Reviews the fetch now and then, and takes back one that has stalled. Returns what ends the watch. */
  watch(): () => void {
    let watching = true;
    let [downloaded, movedAt] = [-1, performance.now()];
    const look = async (): Promise<void> => {
      if (!watching) return;
      await this.review().catch(console.warn);
      if (this.progress?.downloaded !== downloaded)
        [downloaded, movedAt] = [this.progress?.downloaded ?? -1, performance.now()];
      if (performance.now() - movedAt < STALL_MS) return void setTimeout(look, REVIEW_MS);
      notices.show({
        text: 'The browser made no progress, so KeepBytes took the download back. Keep this tab open.',
        failure: true,
      });
      await this.review(true);
    };
    void look();
    return () => {
      watching = false;
      void this.review();
    };
  }
}

function refusalOf({ name }: Error): string {
  const cause =
    name === 'QuotaExceededError'
      ? 'The browser’s storage has no room to do that. Free some space'
      : 'The browser declined. Allow automatic downloads in this site’s settings';
  return `${cause}, or keep this tab open: the download goes on here.`;
}

export const background = new BackgroundFetches();
