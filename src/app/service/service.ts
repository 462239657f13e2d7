import { startEngine, type Engine } from '../../engine/engine';
import type { CreateHasher, Send, Tuning } from '../../engine/ports';
import { createNetwork } from '../../handlers/network';
import { createArchiveDriver } from '../../jobs/archive/driver';
import { createCollectionDriver } from '../../jobs/collection/driver';
import { Dispatch } from '../../jobs/dispatch';
import { createSiteDriver } from '../../jobs/site/driver';
import { VideoDriver } from '../../jobs/video/driver';
import { unfinishedAmong } from '../../jobs/video/finding/added';
import type { Clock } from '../../lib/waiting';
import type { News, Performers, ServiceCommands } from '../../model/command';
import type { Download } from '../../model/download';
import { archiveIdOf } from '../../model/jobs/archive';
import type { Group } from '../../model/jobs/group';
import { reapIdsOf } from '../../model/jobs/reap';
import { keyOf } from '../../model/link';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
import { createCookieJar, type CookieJar } from '../../net/cookie-jar';
import { holdsLogin } from '../../net/held-login';
import { freeSaved } from '../../save/save';
import type { Storage, StorageReader } from '../../storage/storage';
import { Broadcaster } from './broadcaster';
import { keepingPlayed } from './played';
import { createRemovals } from './removals';

/** All that the service needs of its host. */
export interface ServicePorts {
  clock: Clock;
  storage: Storage;
  createHasher: CreateHasher;
  /** How requests travel. */
  createSend(settings: () => Settings, options: { cookies: CookieJar }): Send;
  /** Takes what has changed to every front end. */
  news(news: News): void;
  /** `reason` needs the host to stay alive, or no longer does. */
  busy?(reason: string, busy: boolean): void;
  /** These three hear of each change at once, ahead of the news. */
  changed?(download: Download): void;
  groupsChanged?(groups: Group[]): void;
  removed?(keys: string[], groups: string[]): void;
  isOffWifi?: () => boolean;
  /** The names of the locks that front ends hold. Absent where nothing can play. */
  heldLocks?(): Promise<string[]>;
  tuning?: Tuning;
}

/** The one writer: the engine, with the jobs, handlers and removals around it. */
export interface Service {
  engine: Engine;
  storage: StorageReader;
  send: Send;
  cookies: CookieJar;
  commands: Performers<ServiceCommands>;
  /** Sends the news now. */
  flush(): void;
  stop(): Promise<void>;
}

/** Carries on with whatever was under way. Only one service may run on a storage at a time. */
export async function startService(ports: ServicePorts): Promise<Service> {
  const { clock, storage, createHasher, isOffWifi, tuning, busy = () => undefined } = ports;
  const started: { engine?: Engine; dispatch?: Dispatch } = {};
  const broadcaster = new Broadcaster(clock, ports.news, () => started.engine?.live() ?? []);
  storage.onGroups((groups) => {
    broadcaster.groupsChanged(groups);
    ports.groupsChanged?.(groups);
    started.dispatch?.groupsChanged(groups);
  });
  const settings = (): Settings => started.engine?.settings() ?? DEFAULT_SETTINGS;
  const cookies = createCookieJar(storage.cookies, () => clock.date());
  const send = ports.createSend(settings, { cookies });
  const network = createNetwork({
    settings,
    clock,
    send,
    lookUp: (request, via) => engine.lookUp(request, via),
  });
  const engine: Engine = await startEngine(
    {
      clock,
      network,
      store: storage,
      createHasher,
      ...(isOffWifi && { isOffWifi }),
      ...(tuning && { tuning }),
    },
    {
      changed(download) {
        broadcaster.changed(download);
        ports.changed?.(download);
        started.dispatch?.downloadChanged(download);
      },
      removed(keys, groups) {
        broadcaster.removed(keys, groups);
        ports.removed?.(keys, groups);
        started.dispatch?.groupsRemoved(groups);
      },
      settingsChanged: (settings) => broadcaster.settingsChanged(settings),
      busy(isBusy) {
        if (!isBusy) broadcaster.hurry();
        busy('engine', isBusy);
      },
    },
  );
  started.engine = engine;
  const { pause, resume, remove, wake, add, addGroup, continueFromFile, ...forDownloads } = engine.commands;

  const site = await createSiteDriver(
    {
      clock,
      store: storage.sites,
      engine: engine.forJobs,
      holdsLogin: (url) => holdsLogin(settings(), cookies, url),
      addVideos: async (files) =>
        add({ files: unfinishedAmong(files, { downloads: [], groups: await storage.groups() }) }),
    },
    addGroup,
    (isBusy) => busy('reaper', isBusy),
  );
  const video = new VideoDriver({
    clock,
    engine: engine.forJobs,
    commands: engine.commands,
    records: storage,
    finishRemoval: (group): Promise<void> => removals.makeWayFor([], [group]),
    busy: (reason, isBusy) => busy(`video ${reason}`, isBusy),
  });
  const collection = createCollectionDriver(network.commands.expand);
  const archive = createArchiveDriver(engine.forJobs, storage, clock);
  const dispatch = new Dispatch({ collection, site, video, archive }, { pause, resume, remove, wake });
  const removals = await createRemovals(ports, dispatch.commands, (all) => broadcaster.removalsChanged(all));
  started.dispatch = dispatch;
  await dispatch.run(storage);
  removals.run();

  const { reap, ...forSites } = site.commands;
  const { makeWayFor } = removals;
  return {
    engine,
    storage,
    send,
    cookies,
    // No name is in two of these sets, so their order does not matter.
    commands: {
      ...forDownloads,
      ...forSites,
      ...video.commands,
      ...dispatch.commands,
      ...removals.commands,
      ...network.commands,
      ...(ports.heldLocks && { saved: keepingPlayed(forDownloads.saved, storage, ports.heldLocks) }),
      forgetCookies: cookies.forget,
      keepRelayKey: ({ address, key }) =>
        engine.commands.changeSettings({
          changes: { relayKeys: { ...settings().relayKeys, [address]: key } },
        }),
      relayKey: async ({ address }) => settings().relayKeys[address],
      add: (input) => makeWayFor(input.anew ? [] : input.files).then(() => add(input)),
      addGroup: (input) => makeWayFor(input.files, [input.id]).then(() => addGroup(input)),
      continueFromFile: (input) => makeWayFor([input.file]).then(() => continueFromFile(input)),
      async archiveSaved(input) {
        await archive.commands.archiveSaved(input);
        const keys = (await storage.members(input.id)).map(({ key }) => key);
        await freeSaved({ storage, saved: forDownloads.saved }, keys);
      },
      addArchive: (input) =>
        makeWayFor([], [archiveIdOf(input.key)]).then(() => archive.commands.addArchive(input)),
      async reap(input) {
        await makeWayFor([], reapIdsOf(keyOf(input.start), input.options));
        // Until it has returned, the new group is not yet known to be a site.
        return dispatch.inTurn(() => reap(input));
      },
    },
    flush: () => broadcaster.flush(),
    async stop() {
      removals.stop();
      await dispatch.stop();
      await engine.stop();
      broadcaster.flush();
      busy('engine', false);
    },
  };
}
