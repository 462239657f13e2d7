import type { Destination } from '../../../save/save';
import { OPEN_FRAMES } from '../../browser/streaming/frames';
import { nameOfEntry, offerStream, untakenAddresses } from '../../browser/streaming/streams';
import type { Lifetime } from './lifetime';

declare const self: ServiceWorkerGlobalScope;

/** The browser's downloads. A web app cannot see whether the file arrives there. With no tab, a save waits for one. */
export function streamedDownloads(lifetime: Lifetime): Destination {
  return {
    confirms: false,
    async write(entry, { signal }) {
      const { taken, ended } = offerStream(entry, signal);
      void taken.then(() => lifetime.carriedBy(ended));
      await Promise.all([ended, askTabsForFrames()]);
      return nameOfEntry(entry);
    },
  };
}

/** The browser lets a tab begin a download after a click in it, so the tab in use is asked if there is one. */
export async function askTabsForFrames(): Promise<void> {
  if (untakenAddresses().length === 0) return;
  const all = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const tabs = all.filter(({ url }) => url.startsWith(self.registration.scope));
  const inUse = tabs.filter(({ focused }) => focused);
  for (const tab of inUse.length > 0 ? inUse : tabs)
    tab.postMessage({ type: OPEN_FRAMES, addresses: untakenAddresses() });
}
