import { percentDecoded } from '../formats/percent';
import type { EngineCommands, Performers, Targets } from '../model/command';
import { authorizationOf } from '../model/host-rule';
import { keyOf } from '../model/link';
import { ProblemError, problemOf } from '../model/problem';
import { reapIdOf, type Reap, type ReapCommands } from '../model/reap';
import { Crawler } from './crawler';
import { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { restoreFile } from './restore';

/** The engine's commands that also concern a crawl. */
type Shared = Pick<EngineCommands, 'pause' | 'resume' | 'remove' | 'wake'>;

export interface Reaper {
  /** Those that it shares with the engine do both parts. */
  commands: Performers<ReapCommands & Shared>;
  stop(): Promise<void>;
}

/** Carries on with the reaps that were under way. `onBusy` hears whether any is. */
export async function startReaper(
  ports: ReapPorts,
  engine: Performers<Shared & Pick<EngineCommands, 'addGroup'>>,
  onBusy: (busy: boolean) => void,
): Promise<Reaper> {
  const { clock, store } = ports;
  // A removal may have been cut short.
  await store.sweep();
  const frontiers = new Map((await store.reaps()).map((reap) => [reap.id, new Frontier(store, reap)]));
  const crawls = new Map<string, { crawler: Crawler; done: Promise<void> }>();
  let turn: Promise<unknown> = Promise.resolve();

  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = turn.then(work);
    turn = result.catch(() => undefined);
    return result;
  }

  function crawl(frontier: Frontier): void {
    const { id } = frontier.reap;
    const crawler = new Crawler(ports, frontier);
    const done = crawler
      .run()
      .catch((error: unknown) => ({ state: 'blocked' as const, problem: problemOf(error) }))
      .then(async (ending) => {
        if (ending) await frontier.show(ending);
        crawls.delete(id);
        onBusy(crawls.size > 0);
      });
    crawls.set(id, { crawler, done });
    onBusy(true);
  }

  async function halt(id: string): Promise<void> {
    const running = crawls.get(id);
    running?.crawler.stop();
    await running?.done;
  }

  async function carryOn(frontier: Frontier): Promise<void> {
    await halt(frontier.reap.id);
    await frontier.show({ state: 'running', problem: undefined });
    crawl(frontier);
  }

  const among = (targets: Targets): Frontier[] =>
    [...frontiers.values()].filter(({ reap }) => targets === 'all' || targets.groups?.includes(reap.id));

  function frontierOf(id: string): Frontier {
    const frontier = frontiers.get(id);
    if (frontier) return frontier;
    throw new ProblemError({ kind: 'unusable-entry', detail: 'This reap has been removed. Start it again.' });
  }

  for (const frontier of frontiers.values()) if (isUnderWay(frontier.reap)) crawl(frontier);

  return {
    stop: () => inTurn(async () => void (await Promise.all([...crawls.keys()].map(halt)))),
    commands: {
      reap: ({ start: link, options, fast, restoring }) =>
        inTurn(async () => {
          const start = keyOf(link);
          const id = reapIdOf(start);
          await halt(id);
          const old = frontiers.get(id)?.reap;
          await engine.addGroup({ id, name: nameOf(start), files: [] });
          const reap = await store.restart({
            id,
            start,
            root: restoring ?? old?.root ?? start,
            rooted: Boolean(restoring ?? old?.rooted),
            headers: loginIn(link) ?? old?.headers,
            options,
            fast,
            run: (old?.run ?? (restoring ? 1 : 0)) + 1,
            runStartedAt: clock.now(),
            state: restoring ? 'paused' : 'running',
            counts: {},
            cookies: old?.cookies ?? [],
          });
          const frontier = new Frontier(store, reap);
          frontiers.set(id, frontier);
          if (!restoring) crawl(frontier);
          return { id };
        }),

      pickReaped: ({ id, urls }) =>
        inTurn(async () => {
          const frontier = frontierOf(id);
          await halt(id);
          frontier.note({ state: 'running' });
          await frontier.commit({ found: urls.map((url) => ({ reap: id, url, role: 'picked', depth: 1 })) });
          await carryOn(frontier);
        }),

      restoreReaped: ({ id, files }) =>
        inTurn(async () => {
          const frontier = frontierOf(id);
          await Promise.all(files.map(({ file, content }) => restoreFile(ports, frontier, file, content)));
        }),

      reapSaved: ({ id, run }) =>
        inTurn(async () => {
          const frontier = frontiers.get(id);
          if (frontier?.reap.state === 'done' && frontier.reap.run === run)
            await frontier.update({ state: 'saved' });
        }),

      pause: (input) =>
        inTurn(async () => {
          for (const frontier of among(input.targets)) {
            await halt(frontier.reap.id);
            if (isUnderWay(frontier.reap)) await frontier.show({ state: 'paused', problem: undefined });
          }
          await engine.pause(input);
        }),

      resume: (input) =>
        inTurn(async () => {
          const states = { paused: ['paused'], failing: ['waiting', 'blocked'] };
          const resumable = input.only ? states[input.only] : Object.values(states).flat();
          // A crawl goes first, so that the row is never seen without work in between.
          for (const frontier of among(input.targets))
            if (resumable.includes(frontier.reap.state)) await carryOn(frontier);
          await engine.resume(input);
        }),

      remove: (input) =>
        inTurn(async () => {
          // A reap always holds its originals, so clearing what is saved never takes it.
          if (input.onlySaved) return engine.remove(input);
          const doomed = among(input.targets);
          await Promise.all(doomed.map(({ reap }) => halt(reap.id)));
          await engine.remove(input);
          for (const { reap } of doomed) frontiers.delete(reap.id);
          await store.sweep();
        }),

      async wake(input) {
        for (const { crawler } of crawls.values()) crawler.wake();
        await engine.wake(input);
      },
    },
  };
}

function isUnderWay({ state, problem }: Reap): boolean {
  return state === 'running' || state === 'waiting' || problem?.kind === 'storage-full';
}

function nameOf(start: string): string {
  const { host, pathname } = new URL(start);
  return host + percentDecoded(pathname).replace(/\/(index\.\w+)?$/, '');
}

function loginIn(link: string): Reap['headers'] {
  const { username, password } = new URL(link);
  const login = { user: percentDecoded(username), password: percentDecoded(password) };
  return username || password ? { authorization: authorizationOf(login) } : undefined;
}
