import { startService, type Service, type ServicePorts } from '../../../app/service/service';
import { NEWS_CHANNEL } from '../../../model/command';
import { Database } from '../../../storage/idb/database';
import { createStorage } from '../../../storage/idb/storage';
import { clock } from '../clock';
import { createHasher, isOffWifi } from './platform';

/** What differs between the web app's service worker and the extension's background. */
interface WorkerHost extends Pick<ServicePorts, 'createSend' | 'busy' | 'changed' | 'removed'> {
  /** A newer release has taken the database. */
  outdated(): void;
}

/** The service on IndexedDB, with its news broadcast to the tabs. */
export function startWorkerService({ outdated, ...host }: WorkerHost): Promise<Service> {
  const channel = new BroadcastChannel(NEWS_CHANNEL);
  const storage = createStorage(new Database(outdated));
  return startService({
    ...host,
    clock,
    createHasher,
    isOffWifi,
    storage,
    news: (news) => channel.postMessage(news),
  });
}
