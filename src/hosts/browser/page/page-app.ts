import { createApp } from '../../../app/app';
import type { App } from '../../../app/interface/app';
import { askUser } from '../../../ui/client/questions';
import { storage } from '../../../ui/state/storage-reader';
import { clock } from '../clock';
import { serviceInWorker, type WorkerLink } from './service';

/** The app of a page, in the web app or the extension. */
export function createPageApp(worker: WorkerLink): App {
  return createApp({
    service: serviceInWorker(worker),
    storage,
    ask: askUser,
    clock,
    locks: { request: (name, work) => navigator.locks.request(name, work) },
  });
}
