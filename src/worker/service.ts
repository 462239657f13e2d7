import { startEngine, type Engine } from '../engine/engine';
import { createNetwork } from '../handlers/network';
import type { CommandResult, CommandMessage } from '../model/command';
import { problemOf } from '../model/problem';
import { DEFAULT_SETTINGS, type Settings } from '../model/settings';
import { startReaper } from '../reap/reaper';
import { createSend } from '../routes/send';
import { Database } from '../store/database';
import { createStore } from '../store/engine-store';
import { createReapStore } from '../store/reap-store';
import { Background } from './background-fetch';
import { Broadcaster } from './broadcaster';
import type { Lifetime } from './lifetime';
import { Notifier } from './notifier';
import { clock, createHasher } from './platform';
import { withRemovals } from './removals';

/** The engine with everything wired to it. */
export interface Service {
  engine: Engine;
  /** A Background Fetch has succeeded, failed or been cancelled. */
  jobEnded(event: BackgroundFetchEvent): Promise<void>;
  perform(message: CommandMessage): Promise<CommandResult>;
  stop(): Promise<void>;
}

export async function startService(lifetime: Lifetime, onOutdated: () => void): Promise<Service> {
  const started: { engine?: Engine } = {};
  const broadcaster = new Broadcaster(() => started.engine?.live() ?? []);
  const notifier = new Notifier(lifetime);
  const database = new Database(onOutdated);
  const store = createStore(database, (groups) => broadcaster.groupsChanged(groups));
  const settings = (): Settings => started.engine?.settings() ?? DEFAULT_SETTINGS;
  const network = createNetwork({
    settings,
    send: createSend(settings),
    lookUp: (request, via) => engine.lookUp(request, via),
  });
  const engine: Engine = await startEngine(
    { clock, network, store, createHasher },
    {
      changed(download) {
        broadcaster.changed(download);
        notifier.changed(download);
      },
      removed: (urls, groups) => broadcaster.removed(urls, groups),
      settingsChanged: (settings) => broadcaster.settingsChanged(settings),
      busy: (busy) => lifetime.set('engine', busy),
    },
  );
  started.engine = engine;
  const reapStore = createReapStore(database, (groups) => broadcaster.groupsChanged(groups));
  const reaper = await startReaper(
    { clock, store: reapStore, engine: engine.crawlerApi, createHasher },
    engine.commands,
    (busy) => lifetime.set('reaper', busy),
  );
  const background = new Background(engine);
  const commands = {
    ...background.commands,
    ...engine.commands,
    ...network.commands,
    ...reaper.commands,
  };
  const performers = await withRemovals(commands, database, (all) => broadcaster.removalsChanged(all));

  return {
    engine,
    async jobEnded({ type, registration }) {
      const returned = await background.ended(registration, type === 'backgroundfetchabort');
      if (type === 'backgroundfetchfail')
        for (const download of returned) await notifier.show(download, 'returned');
    },
    async perform({ name, input }) {
      const perform = performers[name] as (input: unknown) => Promise<unknown>;
      try {
        return { output: await perform(input) };
      } catch (error) {
        return { problem: problemOf(error) };
      } finally {
        broadcaster.flush();
      }
    },
    async stop() {
      await reaper.stop();
      await engine.stop();
      broadcaster.flush();
      lifetime.set('engine', false);
    },
  };
}
