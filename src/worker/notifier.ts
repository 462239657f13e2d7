import { WORKING_STATES, type Download } from '../model/download';
import type { Lifetime } from './lifetime';

declare const self: ServiceWorkerGlobalScope;

/** A later notification replaces an earlier one with the same tag, so a long queue leaves two at most. */
const MESSAGES = {
  complete: { tag: 'progress', body: 'Downloaded. Open KeepBytes to save it.' },
  returned: { tag: 'progress', body: 'The browser could not fetch it all. Open KeepBytes to carry on.' },
  blocked: { tag: 'blocked', body: 'Stopped, with its bytes kept. Open KeepBytes to see what it needs.' },
};

const GATHER_MS = 200;

type Ending = 'complete' | 'blocked';

/** Says how a download ended when no tab is there to show it, if the user allows notifications. */
export class Notifier {
  private readonly working = new Set<string>();
  private readonly due = new Map<Ending, Download>();
  private showing = 0;

  constructor(private readonly lifetime: Lifetime) {}

  changed(download: Download): void {
    const {
      url,
      status: { state },
      listed,
    } = download;
    if (!listed) return;
    if (WORKING_STATES.includes(state)) this.working.add(url);
    else if (this.working.delete(url) && (state === 'complete' || state === 'blocked'))
      void this.showLatest(download, state);
  }

  /** Asking for the permission blocks the thread, so of the many small files that end together one is shown. */
  private async showLatest(download: Download, ending: Ending): Promise<void> {
    const isDue = this.due.has(ending);
    this.due.set(ending, download);
    if (isDue) return;
    this.lifetime.set(ending, true);
    await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
    const showing = this.show(this.due.get(ending) ?? download, ending);
    this.due.delete(ending);
    this.lifetime.set(ending, false);
    await showing;
  }

  async show({ name }: Download, message: keyof typeof MESSAGES): Promise<void> {
    if (!('Notification' in self) || Notification.permission !== 'granted') return;
    this.lifetime.set('notifier', ++this.showing > 0);
    try {
      if ((await tabs()).length === 0) await self.registration.showNotification(name, MESSAGES[message]);
    } finally {
      this.lifetime.set('notifier', --this.showing > 0);
    }
  }
}

export async function openApp(): Promise<unknown> {
  const [tab] = await tabs();
  return tab ? tab.focus() : self.clients.openWindow(self.registration.scope);
}

async function tabs(): Promise<readonly WindowClient[]> {
  const all = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  return all.filter(({ url }) => url.startsWith(self.registration.scope));
}
