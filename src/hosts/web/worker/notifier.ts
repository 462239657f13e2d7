import { Endings } from '../../../app/service/endings';
import type { Download } from '../../../model/download';
import { endingWords } from '../../../text/endings';
import { clock } from '../../browser/clock';
import type { Lifetime } from './lifetime';

declare const self: ServiceWorkerGlobalScope;

/** Says how downloads ended when no tab is in view to show it, if the user allows notifications. */
export class Notifier {
  readonly endings = new Endings({
    clock,
    savesItself: false,
    tell: (rows) =>
      this.show(rows.some(({ state }) => state === 'blocked') ? 'blocked' : 'progress', endingWords(rows)),
  });

  constructor(private readonly lifetime: Lifetime) {}

  returned({ name }: Download): void {
    this.show('progress', {
      title: name,
      body: 'The browser could not fetch it all. Open KeepBytes to carry on.',
    });
  }

  /** A later notification replaces an earlier one with the same tag, so a long queue leaves two at most. */
  private show(tag: 'progress' | 'blocked', { title, body }: { title: string; body: string }): void {
    const show = async (): Promise<void> => {
      if ((await tabs()).some(({ focused }) => focused)) return;
      if (!('Notification' in self) || Notification.permission !== 'granted') return;
      // Where it only replaced an earlier one, it would come in silence.
      for (const earlier of await self.registration.getNotifications({ tag })) earlier.close();
      await self.registration.showNotification(title, { tag, body });
    };
    void this.lifetime.during(show());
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
