import { percentDecoded } from '../../formats/links/percent';
import { sourceOf } from '../../formats/links/source';
import { unusable } from '../../formats/unusable';
import type { EngineCommands, Performers } from '../../model/command';
import type { LeftOut } from '../../model/jobs/commands';
import type { SiteGroup } from '../../model/jobs/group';
import { countedAs, type Address } from '../../model/jobs/reap-address';
import { problemOf } from '../../model/problem';
import { hasEnded, reapIdsOf, type Reap, type ReapCommands } from '../../model/jobs/reap';
import { isUnderWay, QUEUED, transition } from '../../model/status';
import { Mutex } from '../../lib/waiting';
import type { JobDriver } from '../driver';
import { blockedBy, Crawler, type Ending } from './crawler';
import { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { restoreFile } from './restore';

export interface SiteDriver extends JobDriver<SiteGroup> {
  commands: Performers<ReapCommands>;
}

/** Gives each site that is being reaped its `Crawler`. `onBusy` hears whether any is at work. */
export async function createSiteDriver(
  ports: ReapPorts,
  addGroup: Performers<EngineCommands>['addGroup'],
  onBusy: (busy: boolean) => void,
): Promise<SiteDriver> {
  const { store, clock } = ports;
  // A removal may have been cut short.
  await store.sweep();
  const reaps = new Map((await store.reaps()).map((reap) => [reap.id, reap]));
  /** Only a reap that is being worked on has its addresses in memory. */
  const frontiers = new Map<string, Frontier>();
  const crawls = new Map<string, { crawler: Crawler; done: Promise<void> }>();
  const mutex = new Mutex();

  const reapOf = (id: string): Reap | undefined => frontiers.get(id)?.reap ?? reaps.get(id);
  const among = (ids: Iterable<string>): Reap[] => [...ids].flatMap((id) => reapOf(id) ?? []);

  /** Stops its crawl, so that the caller alone changes it. */
  async function take(id: string): Promise<Frontier> {
    await halt(id);
    const reap = reapOf(id);
    if (!reap) throw unusable('This reap has been removed. Start it again.');
    const frontier = frontiers.get(id) ?? (await Frontier.open(ports, reap));
    frontiers.set(id, frontier);
    return frontier;
  }

  /** Where not even this can be stored, the user still hears of it, and the changes wait for the next try. */
  async function putAway(frontier: Frontier, ending?: Ending): Promise<void> {
    if (ending) frontier.move(ending.event, ending.heldAt);
    try {
      await frontier.flush();
      reaps.set(frontier.reap.id, frontier.reap);
      frontiers.delete(frontier.reap.id);
    } catch (error) {
      if (frontier.reap.status.state !== 'paused') frontier.move(blockedBy(problemOf(error), clock));
      await store.announce(frontier.reap).catch(() => undefined);
    }
  }

  async function crawl(frontier: Frontier): Promise<void> {
    const { id } = frontier.reap;
    frontier.move({ type: 'run' });
    // The crawl itself reports a store that fails.
    await frontier.flush().catch(() => undefined);
    const crawler = new Crawler(ports, frontier);
    const done = crawler
      .run()
      .catch((error: unknown): Ending => ({ event: blockedBy(problemOf(error), clock) }))
      .then(async (ending) => {
        if (ending) await putAway(frontier, ending);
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

  async function beginRun(
    id: string,
    { options, fast, acceptsLoss, headers }: Pick<Reap, 'options' | 'fast' | 'acceptsLoss' | 'headers'>,
    restoring?: string,
  ): Promise<void> {
    const frontier = await take(id);
    const old = frontier.reap;
    // A run that never finished has reported nothing, so this one takes its place.
    const wasFinished = hasEnded(old.status);
    const run = Math.max(old.run + Number(wasFinished), restoring ? 2 : 1);
    frontier.note({ options, fast, acceptsLoss, run, headers: headers ?? old.headers });
    if (wasFinished) frontier.note({ earlierOptions: old.options });
    frontier.begin(wasFinished, fast && old.run > 1);
    frontier.move({ type: 'requeue' });
    if (restoring) frontier.move({ type: 'pause' });
    await (restoring ? frontier.flush() : crawl(frontier));
  }

  const commands: SiteDriver['commands'] = {
    reap: ({ start: link, options, fast, acceptsLoss, restoring }) =>
      mutex.run(async () => {
        const { url: start, headers } = sourceOf(link);
        const [first, second] = reapIdsOf(start, options);
        const isSecond = reaps.has(second) || (reapOf(first)?.options ?? options).purpose !== options.purpose;
        const id = isSecond ? second : first;
        const name = nameOf(start) + (isSecond ? ` (${options.purpose})` : '');
        await addGroup({ id, name, files: [] });
        if (!reaps.has(id))
          reaps.set(id, {
            id,
            start,
            root: start,
            options,
            run: 1,
            status: QUEUED,
            counts: {},
          });
        await beginRun(id, { options, fast, acceptsLoss, headers }, restoring);
        return { id };
      }),

    pickReaped: ({ id, urls }) =>
      mutex.run(async () => {
        const frontier = await take(id);
        for (const url of urls)
          frontier.add({ url, role: 'picked', depth: 1, from: frontier.get(url)?.from });
        await crawl(frontier);
      }),

    restoreReaped: ({ id, files }) =>
      mutex.run(async () => {
        const frontier = await take(id);
        await Promise.all(files.map(({ file, content }) => restoreFile(ports, frontier, file, content)));
        await frontier.flush();
      }),

    reapSaved: ({ id, run, savedIn }) =>
      mutex.run(async () => {
        const reap = reapOf(id);
        if (reap?.status.state !== 'complete' || reap.run !== run) return;
        await halt(id);
        const saved: Reap = {
          ...(reapOf(id) ?? reap),
          savedIn,
          status: transition(reap.status, { type: 'save', bytes: 'kept' }),
        };
        await store.commit(saved, []);
        reaps.set(id, saved);
      }),
  };

  return {
    commands,

    // Loading a large site's addresses must not hold up the service's start.
    run: async () =>
      void mutex.run(async () => {
        for (const { id } of among(reaps.keys()).filter(isCrawling)) await crawl(await take(id));
      }),

    pause: (ids) =>
      mutex.run(async () => {
        for (const { id } of among(ids).filter(isCrawling)) {
          const frontier = await take(id);
          await putAway(frontier, isCrawling(frontier.reap) ? { event: { type: 'pause' } } : undefined);
        }
      }),

    resume: (ids, only) =>
      mutex.run(async () => {
        const states = { paused: ['paused'], failing: ['waiting', 'blocked'] };
        const resumable = only ? states[only] : Object.values(states).flat();
        for (const { id, status } of among(ids))
          if (resumable.includes(status.state)) await crawl(await take(id));
      }),

    refresh: ({ id, selection }, { options, ...how }) =>
      mutex.run(async () => void (await beginRun(id, { ...how, options: { ...selection, ...options } }))),

    remove: (ids, deleteRecords) =>
      mutex.run(async () => {
        await Promise.all(ids.map(halt));
        await deleteRecords();
        for (const id of ids) for (const known of [reaps, frontiers]) known.delete(id);
        await store.sweep();
      }),

    leftOut: async ({ id }) => (await store.addresses(id)).filter(countedAs).flatMap(asLeftOut),

    wake() {
      for (const { crawler } of crawls.values()) crawler.wake();
    },

    // A reap that is blocked by a download goes on with it.
    downloadChanged({ groups, status }) {
      if (status.state !== 'running' && status.state !== 'complete') return;
      const waitsForIt = (id: string): boolean => reapOf(id)?.heldAt !== undefined;
      for (const id of groups.filter(waitsForIt))
        void mutex.run(async () => waitsForIt(id) && crawl(await take(id)));
    },
    stop: () =>
      mutex.run(async () => {
        await Promise.all([...crawls.keys()].map(halt));
        await Promise.all([...frontiers.values()].map((frontier) => putAway(frontier)));
      }),
  };
}

function isCrawling({ status }: Reap): boolean {
  return isUnderWay(status);
}

function asLeftOut({ url: name, reason, problem }: Address): LeftOut[] {
  if (problem) return [{ name, reason: 'failed', problem }];
  return reason ? [{ name, reason }] : [];
}

function nameOf(start: string): string {
  const { host, pathname } = new URL(start);
  return host + percentDecoded(pathname).replace(/\/(index\.\w+)?$/, '');
}
