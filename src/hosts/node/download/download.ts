import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { checksumLookup } from '../../../formats/checksums/checksum-file';
import { pathsToMatch } from '../../../formats/files/file-place';
import { safePath } from '../../../formats/files/paths';
import { unusable } from '../../../formats/unusable';
import { together } from '../../../lib/waiting';
import type { FileSpec } from '../../../model/download';
import { ProblemError } from '../../../model/problem';
import { causeOf } from '../../../text/causes';
import { Batch } from './batch';
import { stopwatch } from './clock';
import { openHost, type Host } from './host';
import { outPlace } from './out-place';
import { readLinks } from './read-links';
import { causeOfFailure, Failed, failedBy, shown, type Run } from './run';
import type { DownloadOptions, FileProgress, FileResult, Links } from './types';
import { standingOfJob, Watcher } from './watcher';

export type * from './types';

const TICK_MS = 200;

/**
 * Downloads into a folder, and gives one result for each file in the order that they ended. It rejects only for a wrong
 * call, with a `ProblemError`, and when the signal aborts.
 */
export async function download(links: Links, given: DownloadOptions = {}): Promise<FileResult[]> {
  const { giveUpAfter = 300, signal } = given;
  signal?.throwIfAborted();
  const over = new AbortController();
  const abort = (): void => over.abort(signal?.reason);
  const patienceMs = giveUpAfter * 1000 || Infinity;
  const watcher = new Watcher(patienceMs);
  let host: Host | undefined;
  let timer: NodeJS.Timeout | undefined;
  signal?.addEventListener('abort', abort);
  try {
    if (!(giveUpAfter >= 0)) throw unusable('The time to give up after must be 0 or more seconds.');
    const options = { ...given, ...outPlace(given) };
    host = await openHost(options, {
      changed: (changed) => watcher.changed(changed),
      removed: (keys) => watcher.removed(keys),
      news: ({ groups }) => groups.forEach((group) => watcher.update(group.id, standingOfJob(group))),
    });
    const run = runOf(host, options, over, { watcher, patienceMs });
    const batch = new Batch(run);
    const lap = stopwatch(host.clock);
    timer = setInterval(() => tick(run, batch, lap()), TICK_MS);
    const { files, rejected } = await readLinks(run, links);
    for (const { text, problem } of rejected)
      batch.end({ link: shown(text), ...failedBy(new ProblemError(problem)) });
    await batch.take(files);
    over.signal.throwIfAborted();
    return batch.results;
  } catch (error) {
    if (error instanceof ProblemError) error.message = causeOf(error.problem);
    throw error;
  } finally {
    clearInterval(timer);
    signal?.removeEventListener('abort', abort);
    await host?.close();
  }
}

function runOf(
  host: Host,
  options: DownloadOptions,
  over: AbortController,
  rest: Pick<Run, 'watcher' | 'patienceMs'>,
): Run {
  const { signal } = over;
  const { commands } = host.service;
  setMaxListeners(0, signal);
  signal.addEventListener('abort', () => rest.watcher.endAll());
  let lookUps: ReturnType<typeof checksumLookup>[] = [];
  const run: Run = {
    ...{ ...host, ...rest, options, signal },
    add: together((files: FileSpec[]) => commands.add({ files, anew: true })),
    remove: together(async (keys: string[]) => {
      await commands.remove({ targets: { keys } });
      for (const key of keys) host.identities.delete(key);
    }),
    listedChecksum(file) {
      const lists = host.parts.memory.records.checksumLists;
      if (lookUps.length !== lists.length) lookUps = lists.map(checksumLookup);
      return lookUps.map((lookUp) => lookUp(pathsToMatch(file))).findLast(Boolean);
    },
    note: (text) => options.onNote?.(text),
    abort: (reason) => over.abort(reason),
    unlessAborted: (work) =>
      new Promise((resolve, reject) => {
        const abort = (): void => reject(signal.reason);
        if (signal.aborted) abort();
        signal.addEventListener('abort', abort);
        void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
      }),
    async patiently(link, work) {
      const outcome = await run.unlessAborted(rest.watcher.answerTo(link, work));
      if ('problem' in outcome) throw new Failed(outcome.problem, true);
      return outcome.answer;
    },
  };
  return run;
}

function tick(run: Run, { results, pending }: Batch, ms: number): void {
  const { watcher, clock, service, disk, dir, options } = run;
  disk.written.flush();
  const underWay = watcher.tick(ms, clock.date(), service.engine.live(), run.isUnanswered());
  if (!options.onProgress) return;
  const files = underWay.map(({ link, standing, speed, elapsedMs }): FileProgress => {
    const { state, path, stored, size, problem } = standing;
    return {
      ...{ link: shown(link), path: join(dir, safePath(path)), stored, size, speed, elapsedMs },
      state:
        state === 'waiting' ? state : state === 'verifying' || state === 'complete' ? 'verifying' : 'running',
      cause: state === 'waiting' && problem ? causeOfFailure(problem) : undefined,
    };
  });
  try {
    options.onProgress({ files, ended: results.length, total: results.length + pending });
  } catch (error) {
    run.abort(error);
  }
}
