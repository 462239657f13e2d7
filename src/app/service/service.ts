import { startEngine, type Engine } from '../../engine/engine';
import type { Send } from '../../engine/ports';
import { createNetwork } from '../../handlers/network';
import type { Performers, ServiceCommands } from '../../model/command';
import type { Download } from '../../model/download';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
import { startReaper, type Reaper } from '../../jobs/site/reaper';
import { createCookieJar, type CookieJar } from '../../net/cookie-jar';
import { holdsLogin } from '../../net/held-login';
import { Database } from '../../storage/idb/database';
import { createStorage } from '../../storage/idb/storage';
import type { Storage, StorageReader } from '../../storage/storage';
import type { Videos } from '../../jobs/video/videos';
import { Broadcaster } from '../../hosts/browser/worker/broadcaster';
import { clock, createHasher } from '../../hosts/browser/worker/platform';
import { withRemovals } from './removals';
import { createVideos } from './videos';

/** What differs between the web app's service worker and the extension's background. */
export interface ServiceHost {
  /** How requests travel. */
  createSend(settings: () => Settings, options: { cookies: CookieJar }): Send;
  /** `reason` needs the host to stay alive, or no longer does. */
  busy(reason: string, busy: boolean): void;
  changed(download: Download): void;
  removed?(keys: string[]): void;
  /** A newer release has taken the database. */
  outdated(): void;
}

/** The engine with everything wired to it. */
export interface Service {
  engine: Engine;
  storage: StorageReader;
  send: Send;
  cookies: CookieJar;
  commands: Performers<ServiceCommands>;
  /** Tells the tabs now what has changed. */
  flush(): void;
  stop(): Promise<void>;
}

export async function startService(host: ServiceHost): Promise<Service> {
  const started: { engine?: Engine; reaper?: Reaper; videos?: Videos } = {};
  const broadcaster = new Broadcaster(() => started.engine?.live() ?? []);
  const storage: Storage = createStorage(new Database(host.outdated));
  storage.onGroups((groups) => broadcaster.groupsChanged(groups));
  const settings = (): Settings => started.engine?.settings() ?? DEFAULT_SETTINGS;
  const cookies = createCookieJar(storage.cookies);
  const send = host.createSend(settings, { cookies });
  const network = createNetwork({ settings, send, lookUp: (request, via) => engine.lookUp(request, via) });
  const engine: Engine = await startEngine(
    { clock, network, store: storage, createHasher },
    {
      changed(download) {
        broadcaster.changed(download);
        host.changed(download);
        started.reaper?.downloadChanged(download);
        started.videos?.downloadChanged(download);
      },
      removed(keys, groups) {
        broadcaster.removed(keys, groups);
        host.removed?.(keys);
        started.videos?.groupsRemoved(groups);
      },
      settingsChanged: (settings) => broadcaster.settingsChanged(settings),
      busy: (busy) => host.busy('engine', busy),
    },
  );
  started.engine = engine;
  const reaper = await startReaper(
    {
      clock,
      store: storage.sites,
      engine: engine.crawlerApi,
      holdsLogin: (url) => holdsLogin(settings(), cookies, url),
    },
    engine.commands,
    (busy) => host.busy('reaper', busy),
  );
  started.reaper = reaper;
  const videos = createVideos(engine, storage, (input) => commands.finishRemovals(input), host.busy);
  const { pause, resume, remove, wake } = reaper.rowCommands;
  const commands: Service['commands'] = await withRemovals(
    {
      ...engine.commands,
      ...network.commands,
      ...reaper.commands,
      ...videos.commands,
      forgetCookies: cookies.forget,
      // The only commands that several parts carry out. Each takes the place of the engine's, and calls it.
      pause,
      remove,
      wake,
      resume: (input) => resume(input).then(() => videos.resume(input.targets)),
    },
    storage,
    (all) => broadcaster.removalsChanged(all),
  );
  started.videos = videos;
  await videos.start();

  return {
    engine,
    storage,
    send,
    cookies,
    commands,
    flush: () => broadcaster.flush(),
    async stop() {
      await reaper.stop();
      await videos.stop();
      await engine.stop();
      broadcaster.flush();
      host.busy('engine', false);
    },
  };
}
