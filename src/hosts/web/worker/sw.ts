import { cleanupOutdatedCaches, precacheAndRoute, type PrecacheEntry } from 'workbox-precaching';
import { HEARTBEAT, type CommandMessage } from '../../../model/command';
import { createPageSend } from '../../../net/browser/send';
import { Database } from '../../../storage/idb/database';
import { undoCutMove } from '../../../storage/idb/move/arrival';
import { BackgroundFetches } from './background-fetch';
import { askForHandover, LeaderLock } from '../../browser/worker/leader-lock';
import { Lifetime } from './lifetime';
import { Notifier, openApp } from './notifier';
import { startWorkerService } from '../../browser/worker/service';
import { answerPlayer } from '../../browser/playing/route';
import { canStream } from '../../browser/streaming/frames';
import { answerStream } from '../../browser/streaming/streams';
import { askTabsForFrames, streamedDownloads } from './streamed-saves';

declare const self: ServiceWorkerGlobalScope & { __WB_MANIFEST: PrecacheEntry[] };

type Message = CommandMessage | { type: typeof HEARTBEAT | 'SKIP_WAITING' };

// A link shared to the app arrives in the query, and must still open it offline.
precacheAndRoute(self.__WB_MANIFEST, { ignoreURLParametersMatching: [/./] });
cleanupOutdatedCaches();

const lifetime = new Lifetime();
const notifier = new Notifier(lifetime);
const leader = new LeaderLock(async (outdated) => {
  await new Database(outdated).use(undoCutMove);
  const service = await startWorkerService({
    createSend: createPageSend,
    outdated,
    streams: canStream
      ? {
          destination: streamedDownloads(lifetime),
          isRule: ({ listed }, settings) => listed && settings.saveLargeWhenDone,
        }
      : undefined,
    busy: (reason, busy) => lifetime.set(reason, busy),
    changed: (download) => notifier.endings.changed(download),
    heard: (news) => notifier.endings.heard(news),
  });
  const fetches = new BackgroundFetches(service.engine, service.cookies);
  return { ...service, fetches, commands: { ...service.commands, ...fetches.commands } };
});

self.addEventListener('activate', (event) => {
  // Not held: pages wait for activation to end. The engine asks the tabs for an event of its own.
  event.waitUntil(self.clients.claim().then(() => void leader.current().catch(() => undefined)));
});

self.addEventListener('fetch', answerStream);
self.addEventListener('fetch', (event) => answerPlayer(event, () => leader.current()));

self.addEventListener('message', (event) => {
  // It may come from a tab that has just opened.
  void askTabsForFrames();
  const message = event.data as Message;
  if (message.type === 'SKIP_WAITING') {
    askForHandover();
    event.waitUntil(self.skipWaiting());
  } else if (message.type === 'command') lifetime.hold(event, answer(message, event.ports[0]));
  else lifetime.hold(event, leader.current());
});

for (const end of ['backgroundfetchsuccess', 'backgroundfetchfail', 'backgroundfetchabort'] as const)
  self.addEventListener(end, (event) => lifetime.hold(event, fetchEnded(event)));

self.addEventListener('backgroundfetchclick', (event) => event.waitUntil(openApp()));
self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(openApp());
});

async function answer(message: CommandMessage, port: MessagePort | undefined): Promise<void> {
  const result = await leader.perform(message);
  if (result) port?.postMessage(result);
}

async function fetchEnded({ type, registration }: BackgroundFetchEvent): Promise<void> {
  const service = await leader.current();
  const returned = (await service?.fetches.ended(registration, type === 'backgroundfetchabort')) ?? [];
  if (type === 'backgroundfetchfail') for (const download of returned) notifier.returned(download);
}
