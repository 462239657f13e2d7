import { parallelSource } from '../model/background-fetch';
import type { EngineCommands, Performers } from '../model/command';
import { changed, type Download } from '../model/download';
import type { Live } from '../model/live';
import { problemOf } from '../model/problem';
import { gapsIn, type Range } from '../lib/range';
import type { Settings } from '../model/settings';
import { isWithBrowser } from '../model/status';
import { addingCommands } from './commands/adding';
import { askingCommands } from './commands/asking';
import { backgroundFetchCommands } from './commands/background-fetch';
import { checksumCommands } from './commands/checksums';
import { placingCommands } from './commands/placing';
import { provingCommands } from './commands/proving';
import { queueingCommands } from './commands/queueing';
import { rangeCommands } from './commands/ranges';
import { rescuingCommands } from './commands/rescuing';
import { savingCommands } from './commands/saving';
import { createJobEngine } from './commands/for-jobs';
import { Versions } from './commands/versions';
import type { Context } from './context';
import { HttpClient } from './http/client';
import { POLICIES } from './http/policies';
import type { JobEngine } from './job-engine';
import type { FileRequest, Listener, Ports, Reply, Send } from './ports';
import { Tasks } from './queue/tasks';
import { Scheduler } from './queue/scheduler';
import { DEFAULT_TUNING } from './tuning';
import { trustedOf } from './stored/coverage';
import { ImportedChecksums } from './stored/imported-checksums';
import { ingest } from './ingest/ingest';

export { isAwaited } from './stored/wanted';

/** All that the rest of the program sees of the engine. */
export interface Engine {
  forJobs: JobEngine;
  settings(): Settings;
  /** In the order of `keys`. */
  downloads(keys: readonly string[]): Promise<(Download | undefined)[]>;
  /** The downloads that a Background Fetch is running. */
  withBrowser(): Promise<Download[]>;
  /** Sends a handler's look-up through `via`, within its host's limits. */
  lookUp(request: FileRequest, via: Send): Promise<Reply>;

  commands: Performers<EngineCommands>;
  live(): Live[];
  /** Takes a reply that something else fetched for a download. What fails the checks is fetched again later. */
  ingest(key: string, generation: number, asked: Range, reply: Reply): Promise<void>;
  /** Commits what has arrived, and starts nothing more. */
  stop(): Promise<void>;
}

/** Loads what is unfinished and carries on with it. Only one engine may run on a store at a time. */
export async function startEngine(ports: Ports, listener: Listener): Promise<Engine> {
  const { clock, store, network } = ports;
  let settings = await store.settings();
  const context: Context = {
    tuning: DEFAULT_TUNING,
    isOffWifi: () => false,
    ...ports,
    settings: () => settings,
    http: new HttpClient(clock, network, () => settings, ports.tuning?.firstConnections),
    imported: new ImportedChecksums(await store.checksumLists()),
  };
  const tasks = new Tasks(
    store,
    clock,
    listener,
    () => scheduler.pump(),
    () => scheduler.pumpSoon(),
  );
  const scheduler: Scheduler = new Scheduler(context, tasks, listener);
  for (const download of await store.working()) {
    const interrupted = changed(download, { event: { type: 'interrupt' } });
    tasks.queue.set(interrupted);
    // Its save must begin again, even if nothing else becomes of the download for now.
    if (download.given.saveWhenDone === 'asked') listener.changed(interrupted);
  }
  const parts = { context, tasks, scheduler, versions: new Versions(store, tasks) };
  const adding = addingCommands(parts);

  scheduler.wake();

  return {
    forJobs: createJobEngine(parts),
    settings: () => settings,
    downloads: (keys) => tasks.current(keys),
    withBrowser: async () =>
      (await store.downloadsIn(['running'])).filter(({ status }) => isWithBrowser(status)),
    lookUp: (request, via) => context.http.send(request, POLICIES.lookUp, { via }),

    commands: {
      ...adding,
      ...queueingCommands(parts),
      ...rangeCommands(parts),
      ...checksumCommands(parts),
      ...placingCommands(parts),
      ...provingCommands(parts),
      ...savingCommands(parts),
      ...askingCommands(parts),
      ...rescuingCommands(parts, adding.add),
      ...backgroundFetchCommands(parts),
      changeSettings: ({ changes }) =>
        tasks.command(async ({ commit }) => {
          await commit({ settings: { ...settings, ...changes } });
          settings = { ...settings, ...changes };
          scheduler.wake();
        }),
      wake: async () => scheduler.wake(),
      log: async ({ key }) => tasks.running.get(key)?.stored.entries ?? store.log(key),
    },
    live: () => scheduler.live(),
    ingest: (key, generation, asked, reply) =>
      tasks.exclusiveTask(key, async (stored) => {
        const { download } = stored;
        if (download.generation !== generation || download.proof) return;
        if (!gapsIn(trustedOf(download), asked).length) return;
        await ingest(context, stored, { asked, reply, source: Math.max(0, parallelSource(download)) }).catch(
          (error: unknown) =>
            stored.log(`A reply from the background was not taken: ${problemOf(error).kind}`),
        );
        await stored.update({});
      }),
    stop: () => scheduler.stop(),
  };
}
