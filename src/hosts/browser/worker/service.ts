import { JobsWhenDone } from '../../../app/saving/jobs-when-done';
import { WhenDone, type WhenDonePorts } from '../../../app/saving/when-done';
import { Changes } from '../../../app/service/changes';
import type { Download } from '../../../model/download';
import type { Settings } from '../../../model/settings';
import { startService, type Service, type ServicePorts } from '../../../app/service/service';
import { NEWS_CHANNEL, NEWS_LOCK } from '../../../model/command';
import { Database } from '../../../storage/idb/database';
import { createStorage } from '../../../storage/idb/storage';
import { clock } from '../clock';
import { createHasher, isOffWifi } from './platform';

/** What differs between the web app's service worker and the extension's background. */
interface WorkerHost extends Pick<
  ServicePorts,
  'createSend' | 'busy' | 'changed' | 'removed' | 'groupsChanged'
> {
  /** A newer release has taken the database. */
  outdated(): void;
  /** Hears what the tabs hear. */
  heard: ServicePorts['news'];
  /** For "Save when done". Absent in a browser that cannot do it safely. */
  streams?: Pick<WhenDonePorts, 'destination' | 'written' | 'pauseOnCancel'> & {
    isRule(download: Download, settings: Settings): boolean;
  };
}

export interface WorkerService extends Service {
  onChange: Changes['listen'];
}

/** The service on IndexedDB, with its news broadcast to the tabs. */
export async function startWorkerService({
  outdated,
  streams,
  heard,
  ...host
}: WorkerHost): Promise<WorkerService> {
  const channel = new BroadcastChannel(NEWS_CHANNEL);
  const storage = createStorage(new Database(outdated));
  const changes = new Changes();
  const started: { service?: Service } = {};
  const ports = { storage, commands: async () => (await starting).commands, onChange: changes.listen };
  const jobs = streams && new JobsWhenDone({ ...streams, ...ports });
  const whenDone =
    streams &&
    new WhenDone({
      ...streams,
      ...ports,
      isRule: (download) => !!started.service && streams.isRule(download, started.service.engine.settings()),
    });
  const starting: Promise<Service> = startService({
    ...host,
    clock,
    createHasher,
    isOffWifi,
    storage,
    heldLocks: async () => ((await navigator.locks.query()).held ?? []).map(({ name = '' }) => name),
    news: (news) => {
      channel.postMessage(news);
      heard(news);
    },
    changed(download) {
      changes.tell(download.key);
      whenDone?.changed(download);
      host.changed?.(download);
    },
    groupsChanged(groups) {
      for (const group of groups) jobs?.changed(group);
      host.groupsChanged?.(groups);
    },
    removed(keys, groups) {
      for (const id of groups) jobs?.removed(id);
      for (const key of keys) {
        changes.tell(key);
        whenDone?.removed(key);
      }
      host.removed?.(keys, groups);
    },
  });
  let release = (): void => {};
  const stopped = new Promise<void>((resolve) => (release = resolve));
  void navigator.locks.request(NEWS_LOCK, () => stopped);
  starting.catch(release);
  const service = (started.service = await starting);
  for (const group of await storage.groups()) jobs?.changed(group);
  return {
    ...service,
    onChange: changes.listen,
    stop() {
      whenDone?.stop();
      jobs?.stop();
      return service.stop().finally(release);
    },
  };
}
