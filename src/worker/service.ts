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
import type { Lifetime } from './lifetime';
import { Newsroom } from './newsroom';
import { clock, createHasher } from './platform';

/** The engine with everything wired to it. */
export interface Service {
  engine: Engine;
  perform(message: CommandMessage): Promise<Answer>;
  stop(): Promise<void>;
}

export async function startService(lifetime: Lifetime, onOutdated: () => void): Promise<Service> {
  const started: { engine?: Engine } = {};
  const newsroom = new Newsroom(() => started.engine?.live() ?? []);
  const database = new Database(onOutdated);
  const store = createStore(database, (groups) => newsroom.groupsChanged(groups));
  const network = createNetwork({ settings: () => started.engine?.context.settings() ?? DEFAULT_SETTINGS });
  const engine = await startEngine(
    { clock, network, store, createHasher },
    {
      changed: (download) => newsroom.changed(download),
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
  const performers: Performers<Commands> = { ...engine.commands, ...network.commands, ...reaper.commands };

  return {
    engine,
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
