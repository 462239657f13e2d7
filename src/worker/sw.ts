import { cleanupOutdatedCaches, precacheAndRoute, type PrecacheEntry } from 'workbox-precaching';
import { HEARTBEAT, type CommandResult, type CommandMessage } from '../model/command';
import { problemOf } from '../model/problem';
import { Lifetime } from './lifetime';
import { openApp } from './notifier';
import { askForHandover, LeaderLock } from './leader-lock';

declare const self: ServiceWorkerGlobalScope & { __WB_MANIFEST: PrecacheEntry[] };

type Message = CommandMessage | { type: typeof HEARTBEAT | 'SKIP_WAITING' };

// A link shared to the app arrives in the query, and must still open it offline.
precacheAndRoute(self.__WB_MANIFEST, { ignoreURLParametersMatching: [/./] });
cleanupOutdatedCaches();

const lifetime = new Lifetime();
const leader = new LeaderLock(lifetime);

self.addEventListener('activate', (event) => {
  // Not held: pages wait for activation to end. The engine asks the tabs for an event of its own.
  event.waitUntil(self.clients.claim().then(() => void leader.current().catch(() => undefined)));
});

self.addEventListener('message', (event) => {
  const message = event.data as Message;
  if (message.type === 'SKIP_WAITING') {
    askForHandover();
    event.waitUntil(self.skipWaiting());
  } else if (message.type === 'command') lifetime.hold(event, answer(message, event.ports[0]));
  else lifetime.hold(event, leader.current());
});

for (const end of ['backgroundfetchsuccess', 'backgroundfetchfail', 'backgroundfetchabort'] as const) {
  self.addEventListener(end, (event) =>
    lifetime.hold(
      event,
      leader.current().then((service) => service?.jobEnded(event)),
    ),
  );
}

self.addEventListener('backgroundfetchclick', (event) => event.waitUntil(openApp()));
self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(openApp());
});

/** A worker that is handing over leaves a command unanswered; the page sends it again to the new one. */
async function answer(message: CommandMessage, port: MessagePort | undefined): Promise<void> {
  const result: CommandResult | undefined = await leader.current().then(
    (service) => service?.perform(message),
    (error: unknown) => ({ problem: problemOf(error) }),
  );
  if (result) port?.postMessage(result);
}
