import { createApp } from '../../../app/app';
import { idbAdditions } from '../../../storage/idb/additions';
import { browserDestinations } from '../saving/destinations';
import type { App } from '../../../app/interface/app';
import { askUser } from '../../../ui/client/questions';
import { registration } from '../../../ui/client/registration.svelte';
import { openReader } from '../../../storage/idb/reader';
import { clock } from '../clock';
import { serviceInWorker, type WorkerLink } from './service';

/** The app of a page, in the web app or the extension. */
export function createPageApp(worker: WorkerLink): App {
  const tabs = new BroadcastChannel('keepbytes-saves');
  return createApp({
    service: serviceInWorker(worker),
    storage: openReader(() => (registration.update = 'applied')),
    ask: askUser,
    destinations: browserDestinations(),
    additions: idbAdditions(),
    clock,
    peers: {
      post: (message) => tabs.postMessage(message),
      onMessage: (listener) => tabs.addEventListener('message', ({ data }) => listener(data)),
    },
    locks: { request: (name, work) => navigator.locks.request(name, work) },
  });
}
