import type { Download } from '../../../model/download';
import { WORKING_STATES } from '../../../model/status';
import { isUnreadPlaylist } from '../../../model/jobs/video';
import { savesWhenDone } from '../../../model/when-done';
import type { Lifetime } from './lifetime';

declare const self: ServiceWorkerGlobalScope;

/** A later notification replaces an earlier one with the same tag, so a long queue leaves two at most. */
const MESSAGES = {
  complete: { tag: 'progress', body: 'Downloaded. Open KeepBytes to save it.' },
  returned: { tag: 'progress', body: 'The browser could not fetch it all. Open KeepBytes to carry on.' },
  blocked: { tag: 'blocked', body: 'Stopped, with its bytes kept. Open KeepBytes to see what it needs.' },
};

const GATHER_MS = 200;

type Message = keyof typeof MESSAGES;

/** Says how a download ended when no tab is there to show it, if the user allows notifications. */
export class Notifier {
  private readonly working = new Set<string>();
  private readonly due = new Map<Message, Download>();

  constructor(private readonly lifetime: Lifetime) {}

  changed(download: Download): void {
    const { key, listed } = download;
    const { state } = download.status;
    if (!listed || isUnreadPlaylist(download)) return;
    // The browser tells of the file's arrival.
    if (state === 'complete' && savesWhenDone(download)) this.working.delete(key);
    else if (WORKING_STATES.includes(state)) this.working.add(key);
    else if (this.working.delete(key) && (state === 'complete' || state === 'blocked'))
      this.show(download, state);
  }

  /** Asking for the permission blocks the thread, so of the many small files that end together one is shown. */
  show(download: Download, message: Message): void {
    if (!this.due.has(message)) void this.lifetime.during(this.showLatest(message));
    this.due.set(message, download);
  }

  private async showLatest(message: Message): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
    const { name } = this.due.get(message)!;
    this.due.delete(message);
    const isAllowed = 'Notification' in self && Notification.permission === 'granted';
    if (isAllowed && (await tabs()).length === 0)
      await self.registration.showNotification(name, MESSAGES[message]);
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
