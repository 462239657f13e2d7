import { startEngine, type Engine } from '../engine/engine';
import { createGathering } from '../engine/gathering';
import { createNetwork } from '../handlers/network';
import type { Answer, CommandMessage, Commands, Performers } from '../model/command';
import { problemOf } from '../model/problem';
import { DEFAULT_SETTINGS } from '../model/settings';
import { startReaper } from '../reap/reaper';
import { Database } from '../store/database';
import { createStore } from '../store/engine-store';
import { createReapStore } from '../store/reap-store';
import { Background } from './background';
import type { Lifetime } from './lifetime';
import { Newsroom } from './newsroom';
import { Notifier } from './notifier';
import { clock, createHasher } from './platform';

/** The engine with everything wired to it. */
export interface Service {
  engine: Engine;
  /** A Background Fetch has succeeded, failed or been cancelled. */
  jobEnded(event: BackgroundFetchEvent): Promise<void>;
  perform(message: CommandMessage): Promise<Answer>;
  stop(): Promise<void>;
}

export async function startService(lifetime: Lifetime, onOutdated: () => void): Promise<Service> {
  const started: { engine?: Engine } = {};
  const newsroom = new Newsroom(() => started.engine?.live() ?? []);
  const notifier = new Notifier(lifetime);
  const database = new Database(onOutdated);
  const store = createStore(database, (groups) => newsroom.groupsChanged(groups));
  const network = createNetwork({ settings: () => started.engine?.context.settings() ?? DEFAULT_SETTINGS });
  const engine = await startEngine(
    { clock, network, store, createHasher },
    {
      changed(download) {
        newsroom.changed(download);
        notifier.changed(download);
      },
      removed: (urls, groups) => newsroom.removed(urls, groups),
      settingsChanged: (settings) => newsroom.settingsChanged(settings),
      busy: (busy) => lifetime.set('engine', busy),
    },
  );
  started.engine = engine;
  const reapStore = createReapStore(database, (groups) => newsroom.groupsChanged(groups));
  const reaper = await startReaper(
    { clock, store: reapStore, engine: createGathering(engine), createHasher },
    engine.commands,
    (busy) => lifetime.set('reaper', busy),
  );
  const background = new Background(engine);
  const performers: Performers<Commands> = {
    ...background.commands,
    ...engine.commands,
    ...network.commands,
    ...reaper.commands,
  };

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
        newsroom.flush();
      }
    },
    async stop() {
      await reaper.stop();
      await engine.stop();
      newsroom.flush();
      lifetime.set('engine', false);
    },
  };
}
