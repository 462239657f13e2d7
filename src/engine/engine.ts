import { lendingSource } from '../model/background';
import type { EngineCommands, Performers } from '../model/command';
import type { Live } from '../model/live';
import { problemOf } from '../model/problem';
import type { Range } from '../model/range';
import { addingCommands } from './commands/adding';
import { lendingCommands } from './commands/background-fetch';
import type { Parts } from './commands/parts';
import { provingCommands } from './commands/proving';
import { queueingCommands } from './commands/queueing';
import { rescuingCommands } from './commands/rescuing';
import { savingCommands } from './commands/saving';
import type { Context } from './context';
import { Hosts } from './http/hosts';
import { ingest } from './verify/ingest';
import { Jobs, type Listener } from './queue/jobs';
import type { Ports, Reply } from './ports';
import { Scheduler } from './queue/scheduler';
import { Throttle } from './http/throttle';
import { DEFAULT_TUNING } from './tuning';

export interface Engine extends Parts {
  commands: Performers<EngineCommands>;
  live(): Live[];
  /** Takes a reply that something else fetched for a lent download. What fails the checks is fetched again later. */
  ingest(url: string, generation: number, asked: Range, reply: Reply): Promise<void>;
  /** Commits what has arrived, and starts nothing more. */
  stop(): Promise<void>;
}

/** Loads what is unfinished and carries on with it. Only one engine may run on a store at a time. */
export async function startEngine(ports: Ports, listener: Listener): Promise<Engine> {
  const { clock, store } = ports;
  let settings = await store.settings();
  const context: Context = {
    tuning: DEFAULT_TUNING,
    ...ports,
    settings: () => settings,
    hosts: new Hosts(clock, () => settings),
    throttle: new Throttle(() => settings.totalSpeedLimit),
  };
  const jobs = new Jobs(store, clock, listener);
  for (const download of await store.working()) {
    const wasRunning = download.state === 'running' || download.state === 'verifying';
    jobs.queue.set(wasRunning ? { ...download, state: 'queued' } : download);
  }
  const scheduler = new Scheduler(context, jobs, listener);
  jobs.onFree = scheduler.pump;
  const parts = { context, jobs, scheduler };
  const adding = addingCommands(parts);

  scheduler.wake();

  return {
    ...parts,
    commands: {
      ...adding,
      ...queueingCommands(parts),
      ...provingCommands(parts),
      ...savingCommands(parts),
      ...rescuingCommands(parts, adding.add),
      ...lendingCommands(parts),
      changeSettings: ({ changes }) =>
        jobs.command(async () => {
          await jobs.commit({ settings: { ...settings, ...changes } });
          settings = { ...settings, ...changes };
          scheduler.wake();
        }),
      wake: async () => scheduler.wake(),
      log: async ({ url }) => jobs.running.get(url)?.stored.entries ?? store.log(url),
    },
    live: () => scheduler.live(),
    ingest: (url, generation, asked, reply) =>
      jobs.exclusiveTask(url, async (stored) => {
        const { download } = stored;
        if (download.generation !== generation || download.proof) return;
        await ingest(context, stored, { asked, reply, source: Math.max(0, lendingSource(download)) }).catch(
          (error: unknown) =>
            stored.log(`A reply from the background was not taken: ${problemOf(error).kind}`),
        );
        await stored.update({});
      }),
    stop: () => scheduler.stop(),
  };
}
