import { sourceOf } from '../../formats/source';
import type { Checksum } from '../../model/checksum';
import type { AddOutcome, EngineCommands, Performers } from '../../model/command';
import {
  changed,
  checksumOf,
  isFreed,
  isSavable,
  type Download,
  type FileSpec,
  type Placement,
  type UserChanges,
} from '../../model/download';
import { groupBy } from '../../model/group-by';
import { isSigned, keyOf, unsignedOf } from '../../model/link';
import { ProblemError, problemOf } from '../../model/problem';
import { isFinished } from '../../model/status';
import type { Batch, Write } from '../ports';
import type { DownloadEdit, Editor } from '../queue/jobs';
import { hasNewerVersion } from '../verify/same-file';
import type { StoredDownload } from '../verify/stored-download';
import { withChecksums } from './checksums';
import { leaveGroup } from './leave-group';
import { newDownload, placedAgain, startedOver, withMirrors, withoutListedHashes } from './new-download';
import type { Parts } from './parts';
import { isFailing, requeued } from './queueing';
import { freeKey } from './versions';

export function addingCommands(parts: Parts): Performers<Pick<EngineCommands, 'add' | 'addGroup'>> {
  const { context, jobs } = parts;
  let lastOrder = jobs.queue.all().reduce((last, { order }) => Math.max(last, order), 0);
  const nextOrder = (): number => (lastOrder = Math.max(Math.floor(lastOrder) + 1, context.clock.date()));

  function create(file: FileSpec, place: Placement, paused?: boolean, key?: string): Write {
    const { download, pieces } = newDownload(file, place, key);
    const importedChecksum = context.imported.entryFor(download);
    const changes: UserChanges = {
      given: { importedChecksum },
      event: paused ? { type: 'pause' } : undefined,
    };
    return {
      download: importedChecksum || paused ? changed(download, changes) : download,
      pieces,
      isNew: true,
    };
  }

  return {
    add: ({ files, separately, anew, paused }) =>
      jobs.command(async (editor) => {
        const outcomes = files.map((file) => admit(parts, file));
        const known = await jobs.current(outcomes.map((outcome) => ('url' in outcome ? outcome.url : '')));
        const unfinishedTwin = twinFinder(parts);
        const writes = new Map<string, Write>();
        const again = new Map<string, FileSpec>();
        for (const [index, outcome] of outcomes.entries()) {
          if (outcome.kind === 'refused') continue;
          const { url } = outcome;
          const file = files[index] as FileSpec;
          if (anew) {
            const key = await freeKey(parts, url, writes);
            const place = { listed: true, groups: [], order: nextOrder(), addedAt: context.clock.date() };
            writes.set(key, create(file, place, paused, key));
            outcomes[index] = { kind: 'added', url: key };
            continue;
          }
          const twin = known[index] || separately || !isSigned(url) ? undefined : await unfinishedTwin(url);
          if (known[index]) again.set(url, file);
          if (known[index] || writes.has(url)) outcomes[index] = { kind: 'existing', url };
          else if (twin) outcomes[index] = { kind: 'resigned', url: twin.url };
          else
            writes.set(
              url,
              create(
                file,
                { listed: true, groups: [], order: nextOrder(), addedAt: context.clock.date() },
                paused,
              ),
            );
        }
        const place: Joining['place'] = (download, file) => ({
          listed: true,
          ...placedAgain(download, file),
        });
        await addAgain(
          parts,
          editor,
          again,
          { place, isWanted: expectsOtherBytes },
          { writes: [...writes.values()] },
        );
        return outcomes;
      }),

    addGroup: ({ id, name, drop = [], files }) =>
      jobs.command(async (editor) => {
        for (const file of files) {
          const outcome = admit(parts, file);
          if (outcome.kind === 'refused') throw new ProblemError(outcome.problem);
        }
        const specs = new Map(files.map((file) => [keyOf(file.url), file]));
        const urls = [...specs.keys()];
        const known = await jobs.current(urls);
        const old = (await context.store.groups()).find((group) => group.id === id);
        const { order, addedAt } = old ?? { order: nextOrder(), addedAt: context.clock.date() };
        const writes = [...specs.values()].flatMap((file, rank) =>
          known[rank] ? [] : create(file, { listed: false, groups: [id], order, rank, addedAt }),
        );
        const members = files.map((file) => ({
          group: id,
          url: keyOf(file.url),
          path: file.path ?? file.name ?? newDownload(file, PLACELESS).download.name,
        }));
        const replaced = new Set([...drop, ...members.map(({ path }) => path)]);
        const earlier = await context.store.members(id);
        const kept = earlier.filter(({ path }) => !replaced.has(path));
        await editor.commit({
          groups: [{ id, name, order, addedAt, listedAt: context.clock.date() }],
          removeMembers: earlier.filter(({ path }) => replaced.has(path)),
          members: [...kept, ...members],
          writes,
        });
        const staying = new Set([...kept, ...members].map(({ url }) => url));
        await leaveGroup(
          parts,
          editor,
          id,
          [...new Set(earlier.map(({ url }) => url))].filter((url) => !staying.has(url)),
        );
        const again = new Map([...specs].filter((_, index) => known[index]));
        const place = ({ groups }: Download): UserChanges => ({
          groups: [...new Set([...groups, id])],
        });
        // A group saves all its files, so it needs the bytes of one that was freed.
        await addAgain(parts, editor, again, { place, isWanted: () => true });
      }),
  };
}

const PLACELESS = { listed: false, groups: [], order: 0, addedAt: 0 };

function admit({ context }: Parts, { url, mirrors = [] }: FileSpec): AddOutcome {
  try {
    for (const link of [url, ...mirrors]) context.http.admit(link);
    return { kind: 'added', url: keyOf(url) };
  } catch (error) {
    return { kind: 'refused', problem: problemOf(error) };
  }
}

interface Joining {
  place(download: Download, file: FileSpec): UserChanges;
  /** Whether a download that was saved and freed is to be fetched again. */
  isWanted(download: Download, file: FileSpec): boolean;
}

/** For links that have a download already. */
async function addAgain(
  parts: Parts,
  editor: Editor,
  files: Map<string, FileSpec>,
  { place, isWanted }: Joining,
  also?: Batch,
): Promise<void> {
  const { context, jobs, scheduler } = parts;
  const urls = [...files.keys()];
  const fileOf = ({ url }: Download): FileSpec => files.get(url) as FileSpec;
  const current = async (): Promise<Download[]> =>
    (await jobs.current(urls)).filter((download) => download !== undefined);
  const restarts = (download: Download): boolean => isFreed(download) && isWanted(download, fileOf(download));
  const retries = (download: Download): boolean =>
    isFailing(download) && bringsNewWay(download, fileOf(download));
  const halted = (await current()).filter((each) => restarts(each) || retries(each)).map(({ url }) => url);
  await editor.stop(halted);
  const edit: DownloadEdit = (download) => {
    const fresh = restarts(download) ? startedOver(download) : undefined;
    const renewed = changed(download, fresh ?? {});
    const placed = place(renewed, fileOf(download));
    const listed = placed.given && context.imported.entryFor(changed(renewed, placed));
    const brought = merged(renewed, fileOf(download), listed);
    const given = { ...placed.given, ...brought.given };
    return { ...fresh, ...placed, ...brought, given, chunks: { ...fresh?.chunks, ...brought.chunks } };
  };
  await editor.amend(urls, edit, also);
  scheduler.forget(halted);
  context.http.hosts.forgive();
  // A checksum has said which version is wanted. Without one, the server is asked.
  void checkEach(
    parts,
    (await current()).filter((download) => isFinished(download.status.state) && !fileOf(download).checksum),
  );
}

function expectsOtherBytes(download: Download, file: FileSpec): boolean {
  return (
    file.checksum !== undefined && ![download.sha256, checksumOf(download)?.hex].includes(file.checksum.hex)
  );
}

function bringsNewWay({ sources }: Download, file: FileSpec): boolean {
  return (
    Boolean(sourceOf(file.url, file.headers).headers) || withMirrors(sources, file).length > sources.length
  );
}

/**
 * What adding a link again brings to its download: mirrors, a login, a checksum, piece hashes, and what an imported
 * checksum file lists under its new name.
 */
function merged(
  download: Download,
  file: FileSpec,
  importedChecksum?: Checksum,
): NonNullable<ReturnType<DownloadEdit>> {
  const { checksum, pieces } = file;
  const { url, headers } = sourceOf(file.url, file.headers);
  const sources = withMirrors(
    download.sources.map((source) =>
      source.url === url
        ? {
            ...source,
            headers: headers ?? source.headers,
            suppliedBy: file.suppliedBy === undefined ? undefined : source.suppliedBy,
          }
        : source,
    ),
    file,
  );
  const goesOn = isFailing(download) && bringsNewWay(download, file);
  const known = { ...download, sources };
  const checked = withChecksums(known, {
    ...(checksum && checksum.hex !== download.given.checksum?.hex && { checksum }),
    ...(importedChecksum && { importedChecksum }),
  });
  const takesPieces = pieces && !isFinished(download.status.state);
  return {
    sources,
    ...(goesOn && requeued(known)),
    ...checked,
    ...(takesPieces && { given: { ...checked.given, hasPieces: true }, chunks: { pieces } }),
  };
}

/** Finds the unfinished download whose link differs only in its signature. */
function twinFinder({ context, jobs }: Parts): (url: string) => Promise<Download | undefined> {
  const pathOf = (url: string): string => url.replace(/([?;&]|%3b).*/i, '');
  let keysByPath: Map<string, string[]> | undefined;
  const keysByUnsigned = new Map<string, string[]>();
  return async (url) => {
    keysByPath ??= groupBy(await context.store.keys(), pathOf);
    // Taking a signature off is slow, so that is done only under the paths that are asked for.
    for (const [unsigned, keys] of groupBy(keysByPath.get(pathOf(url)) ?? [], unsignedOf))
      keysByUnsigned.set(unsigned, keys);
    keysByPath.delete(pathOf(url));
    const twins = await jobs.current(keysByUnsigned.get(unsignedOf(url)) ?? []);
    return twins.find((download) => download && !isFinished(download.status.state) && !isSavable(download));
  };
}

/** A file that is still stored waits for the user's word. One that was saved and freed is fetched anew. */
async function checkEach({ context, jobs }: Parts, downloads: Download[]): Promise<void> {
  const check = async (stored: StoredDownload, signal: AbortSignal): Promise<void> => {
    if (!isFinished(stored.download.status.state)) return;
    const isNewer = await hasNewerVersion(context, stored, signal);
    await stored.exclusive(({ download, commit }) => {
      // Without a proof, the check has found a stored chunk damaged.
      if (!isNewer) return commit(download.proof ? {} : { event: { type: 'requeue' } });
      if (!isFreed(download)) return commit({ event: { type: 'block', problem: { kind: 'newer-version' } } });
      const { chunks, ...changes } = startedOver(download);
      return commit({ ...changes, ...withoutListedHashes(download) }, chunks);
    });
  };
  for (const { url } of downloads) await jobs.exclusiveTask(url, check).catch(() => undefined);
}
