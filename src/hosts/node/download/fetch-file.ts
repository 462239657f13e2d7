import { awaitsName } from '../../../formats/files/file-place';
import { safePath } from '../../../formats/files/paths';
import { sleep } from '../../../lib/waiting';
import { pathOf, storedBytes, type Download, type FileSpec } from '../../../model/download';
import { NOT_THE_FILE, ProblemError, type Problem } from '../../../model/problem';
import { bytesIn } from '../../../storage/disk/earlier-parts';
import { SMALL_FILE } from '../../../storage/disk/part';
import { isFailure, type FileState } from '../../../storage/folder';
import { resultIfCurrent } from './current';
import { checkWay, placeDownload, sortedPathOf } from './place';
import { Failed, failedBy, identityWithin, picksFiles, placeOf, type Run, type Wanted } from './run';
import type { FileResult } from './types';
import { standingOf } from './watcher';

export const STARTS_OVER: Problem['kind'][] = ['changed', 'checksum-mismatch', 'newer-version', 'no-end'];
const ACCEPTED: Problem['kind'][] = [...NOT_THE_FILE, 'overrun', 'no-end', 'endless'];
/** Each acceptance of an endless file lets it grow fourfold. */
const MOST_ACCEPTED = 8;
const POLL_MS = 100;

/** Brings one file into the folder. A playlist may come to several. Rejects only when the run is aborted. */
export async function fetchFile(run: Run, wanted: Wanted): Promise<FileResult[]> {
  const { parts, service, identities } = run;
  let key: string | undefined;
  try {
    let partial: FileState | undefined;
    while (key === undefined) {
      await waitForOtherRun(run, wanted);
      const current = await resultIfCurrent(run, wanted);
      if (current) return (parts.earlier.delete(wanted.path, wanted.identity), [current]);
      const video = await videoIfCurrent(run, wanted);
      if (video) return video;
      ({ key, partial } = await start(run, wanted));
    }
    identities.set(key, wanted.identity);
    const download = await finish(run, wanted, key, !run.options.continue);
    if (!download) return await (await import('./fetch-video')).fetchVideo(run, wanted);
    const result = await placeDownload(run, wanted, download, partial);
    parts.earlier.delete(wanted.path, wanted.identity);
    return [result];
  } catch (error) {
    run.signal.throwIfAborted();
    if (key === undefined) return [{ ...placeOf(run, wanted, wanted.path), ...failedBy(error) }];
    await service.commands.pause({ targets: { keys: [key] } });
    const [download] = await service.engine.downloads([key]);
    const place = placeOf(run, wanted, download ? safePath(pathOf(download)) : wanted.path);
    return [{ ...place, ...failedBy(error), size: download?.total, kept: await parts.leave(key) }];
  } finally {
    // Removing a download deletes its bytes. Those of an aborted run are left by the host as it closes.
    if (key !== undefined && !run.signal.aborted) await run.remove(key);
  }
}

/** Looks for a record first, since few links are videos, and the code for them is large. */
async function videoIfCurrent(run: Run, wanted: Wanted): Promise<FileResult[] | undefined> {
  const [record] = await run.disk.written.ofJob(identityWithin(wanted.identity, 0).id);
  const madeFrom = record?.origin?.madeFrom;
  return madeFrom ? (await import('./video-version')).resultsIfCurrent(run, wanted, madeFrom) : undefined;
}

export async function waitForOtherRun(
  { parts, clock, signal, patienceMs, disk }: Run,
  { path, identity }: Wanted,
): Promise<void> {
  let seen: { bytes: number; at: number } | undefined;
  for (let other; (other = parts.earlier.find(path, identity))?.isBusy; signal.throwIfAborted()) {
    const bytes = bytesIn(other.control);
    if (bytes !== seen?.bytes) seen = { bytes, at: clock.now() };
    if (clock.now() - seen.at > patienceMs) throw new Failed({ kind: 'other-run' }, true);
    await sleep(clock, POLL_MS, signal);
  }
  if (!seen) return;
  // It puts the file on record just after it lets go.
  await sleep(clock, POLL_MS, signal);
  disk.written.catchUp();
}

/** Gives no key where another run has just taken the partial file. */
export async function start(
  run: Run,
  { path, identity, ...wanted }: Wanted,
  paused = false,
): Promise<{ key?: string; partial?: FileState }> {
  const { parts, options, folder, signal } = run;
  const { commands, engine } = run.service;
  const record = (await run.disk.written.ofJob(identity.id)).at(-1);
  const formerSize = record?.origin?.link === identity.link ? record.seen?.size : undefined;
  const file: FileSpec = { ...wanted.file, formerSize, wish: { height: options.quality } };
  const earlier = parts.earlier.find(path, identity);
  const partial = options.continue && !paused && !earlier && !record?.own && (await folder.read(path));
  if (partial && !isFailure(partial))
    return { key: await run.unlessAborted(commands.continueFromFile({ file, partial })), partial };

  const [outcome] =
    earlier || paused
      ? await commands.add({ files: [file], anew: true, paused: true })
      : [await run.add(file)];
  if (!outcome) return {};
  if (outcome.kind === 'refused') throw new ProblemError(outcome.problem);
  const { key } = outcome;
  if (!earlier) return { key };
  run.identities.set(key, identity);
  const [fresh] = await engine.downloads([key]);
  if (!fresh || !(await parts.resume(fresh, earlier, signal))) return run.remove(key).then(() => ({}));
  if (!paused) await commands.resume({ targets: { keys: [key] } });
  return { key };
}

/** Waits until it has ended, needs an answer, or `isEnough`. Undefined where it has become a video. */
export async function follow(
  run: Run,
  file: FileSpec,
  key: string,
  isEnough: (download: Download) => boolean,
): Promise<Download | undefined> {
  const ends = (download: Download): boolean => isEnough(download) || isLastingPage(run, file, download);
  for (;;) {
    const [download] = await run.service.engine.downloads([key]);
    run.signal.throwIfAborted();
    if (!download) return undefined;
    const standing = standingOf(download);
    if (standing.isOver || ends(download)) return download;
    const ending = await run.watcher.follow(key, file.url, standing, ends);
    if (typeof ending === 'object') throw new Failed(ending.problem, ending.gaveUp);
  }
}

/** The engine waits for a page to go away, as a Wi-Fi portal's does. This link or these options expect one. */
function isLastingPage({ options }: Run, { url }: FileSpec, { status, version }: Download): boolean {
  if (status.problem?.kind !== 'page-instead' || version || !awaitsName({ url })) return false;
  return picksFiles(options) || Boolean(options.accept) || url.endsWith('/');
}

/** Waits until it is whole, and answers what the options answer. Undefined where it has become a video. */
export async function finish(
  run: Run,
  wanted: Wanted,
  key: string,
  checksWay: boolean,
): Promise<Download | undefined> {
  const { commands } = run.service;
  let mayStartOver = run.options.startOver;
  let mayAccept = run.options.accept ? MOST_ACCEPTED : 0;
  /** The server has named it, and there is much left to fetch. */
  const isToCheck = (download: Download): boolean =>
    checksWay &&
    download.version !== undefined &&
    (download.total ?? Infinity) - storedBytes(download) > SMALL_FILE;
  for (;;) {
    const download = await follow(run, wanted.file, key, isToCheck);
    if (!download) return undefined;
    const { problem } = download.status;
    if (isToCheck(download)) {
      checksWay = false;
      // A file under the expected name has been held against the checksum already.
      const mayBeSame = (size: number, path: string): boolean =>
        (download.total === undefined ? size >= storedBytes(download) : size === download.total) &&
        !(wanted.file.checksum && path === wanted.path);
      await checkWay(run, wanted, sortedPathOf(run, download), mayBeSame);
    } else if (!problem) return download;
    else if (ACCEPTED.includes(problem.kind) && mayAccept-- > 0) await commands.overrule({ key });
    else if (STARTS_OVER.includes(problem.kind) && mayStartOver) {
      mayStartOver = false;
      await commands.startOver({ key });
    } else throw new Failed(problem);
  }
}
