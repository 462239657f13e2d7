import { folderByRules } from '../../formats/files/folder-rules';
import { sourceOf } from '../../formats/links/source';
import { isUsers, type Checksum } from '../../model/checksum';
import type { AddOutcome, EngineCommands, Performers } from '../../model/command';
import {
  changed,
  checksumOf,
  failsChecksum,
  isFreed,
  isSavable,
  type Download,
  type FileSpec,
  type Placement,
  type UserChanges,
} from '../../model/download';
import type { CollectionGroup, Member } from '../../model/jobs/group';
import { groupBy } from '../../lib/group-by';
import { isSigned, keyOf, unsignedOf } from '../../model/link';
import { ProblemError, problemOf } from '../../model/problem';
import { isHeldByOthers, isVersion, type Holder } from '../../model/sharing';
import { isFinished } from '../../model/status';
import type { Batch, Write } from '../../storage/batch';
import type { DownloadEdit, Editor } from '../queue/tasks';
import { hasNewerVersion, standInFor } from '../verify/same-file';
import type { StoredDownload } from '../stored/stored-download';
import { withChecksums } from './checksums';
import { prepareLeaving, type Leaving } from './leave-group';
import { newDownload, placedAgain, startedOver, withMirrors, withoutListedHashes } from './new-download';
import { ownCopy } from './own-copy';
import type { Parts } from './parts';
import { wantedBy } from './pausing';
import { isFailing, requeued } from './queueing';
import { versionFor } from './versions';

export function addingCommands(parts: Parts): Performers<Pick<EngineCommands, 'add' | 'addGroup'>> {
  const { context, tasks, versions } = parts;
  let lastOrder = tasks.queue.all().reduce((last, { order }) => Math.max(last, order), 0);
  const nextOrder = (): number => (lastOrder = Math.max(Math.floor(lastOrder) + 1, context.clock.date()));

  /** `held` has the downloads of each address, and gains this one. */
  async function create(
    file: FileSpec,
    place: Placement,
    held: Map<string, Download[]>,
    paused?: boolean,
  ): Promise<Write> {
    const address = keyOf(file.url);
    const others = held.get(address) ?? [];
    const key = others.some(({ key }) => key === address) ? await versions.another(address) : address;
    const { download, pieces } = newDownload(file, place, key);
    held.set(address, [...others, download]);
    const importedChecksum = context.imported.entryFor(download);
    const sortedInto = place.listed ? folderByRules(context.settings().sorting, download) : undefined;
    const changes: UserChanges = {
      ...(sortedInto && { sortedInto }),
      given: { importedChecksum },
      event: paused ? { type: 'pause' } : undefined,
    };
    return {
      download: importedChecksum || paused || sortedInto ? changed(download, changes) : download,
      pieces,
      isNew: true,
    };
  }

  return {
    add: ({ files, separately, anew, paused }) =>
      tasks.command(async (editor) => {
        const outcomes = files.map((file) => admit(parts, file));
        const held = await versions.of(outcomes.flatMap((outcome) => ('key' in outcome ? outcome.key : [])));
        const unfinishedTwin = twinFinder(parts);
        const writes = new Map<string, Write>();
        const again = new Map<string, FileSpec>();
        for (const [index, outcome] of outcomes.entries()) {
          if (outcome.kind === 'refused') continue;
          const { key } = outcome;
          const file = files[index] as FileSpec;
          const known = anew ? undefined : versionFor(undefined, file, held.get(key) ?? []);
          const twin =
            held.has(key) || separately || anew || !isSigned(key) ? undefined : await unfinishedTwin(key);
          if (known) {
            if (!writes.has(known.key)) again.set(known.key, file);
            outcomes[index] = { kind: 'existing', key: known.key };
          } else if (twin) outcomes[index] = { kind: 'resigned', key: twin.key };
          else {
            const place = { listed: true, groups: [], order: nextOrder(), addedAt: context.clock.date() };
            const write = await create(file, place, held, paused);
            writes.set(write.download.key, write);
            outcomes[index] = { kind: 'added', key: write.download.key };
          }
        }
        const place: Joining['place'] = (download, file) => ({
          ...(!download.listed && !paused && wantedBy(download, [undefined])),
          listed: true,
          ...placedAgain(download, file),
        });
        await addAgain(
          parts,
          editor,
          again,
          { row: undefined, place, isWanted: expectsOtherBytes },
          { writes: [...writes.values()] },
        );
        return outcomes;
      }),

    addGroup: ({ id, name, link, selection, leftOut, drop = [], files }) =>
      tasks.command(async (editor) => {
        for (const file of files) {
          const outcome = admit(parts, file);
          if (outcome.kind === 'refused') throw new ProblemError(outcome.problem);
        }
        const held = await versions.of(files.map((file) => keyOf(file.url)));
        const old = (await context.store.groups()).find((group) => group.id === id);
        const { order, addedAt } = old ?? { order: nextOrder(), addedAt: context.clock.date() };
        const writes = new Map<string, Write>();
        const again = new Map<string, FileSpec>();
        const members: Member[] = [];
        const earlier = await context.store.members(id);
        for (const [rank, file] of files.entries()) {
          // A download that this listing has described already cannot stand for a second version too.
          const open = (held.get(keyOf(file.url)) ?? []).filter((download) => {
            const described = again.get(download.key);
            if (described) return described.checksum?.hex === file.checksum?.hex;
            return !writes.has(download.key) || isVersion(download, file);
          });
          let key = versionFor(id, file, open)?.key;
          if (key === undefined) {
            const write = await create(file, { listed: false, groups: [id], order, rank, addedAt }, held);
            writes.set((key = write.download.key), write);
          } else if (!writes.has(key)) again.set(key, file);
          const path = file.path ?? file.name ?? newDownload(file, PLACELESS).download.name;
          members.push({ group: id, key, path });
        }
        const dropped = new Set(drop);
        const outdated = new Set(earlier.flatMap(({ key, path }) => (dropped.has(path) ? key : [])));
        const replaced = new Set([...drop, ...members.map(({ path }) => path)]);
        const kept = earlier.filter(({ path }) => !replaced.has(path));
        const staying = new Set([...kept, ...members].map(({ key }) => key));
        const left = [...new Set(earlier.map(({ key }) => key))].filter((key) => !staying.has(key));
        const leaving = await prepareLeaving(parts, editor, id, left);
        const batch: Batch = {
          remove: leaving.batch.remove,
          groups: [
            {
              ...(!old && newGroup(id)),
              id,
              name: old?.folder === undefined ? name : old.name,
              order,
              addedAt,
              listedAt: context.clock.date(),
              ...(link && { link }),
              ...(selection && { selection }),
              ...(leftOut && { leftOut }),
            },
          ],
          removeMembers: earlier.filter(({ path }) => replaced.has(path)),
          members: [...kept, ...members],
          writes: [...writes.values()],
        };
        const place = (download: Download): UserChanges => ({
          ...(!download.groups.includes(id) && wantedBy(download, [id])),
          groups: [...new Set([...download.groups, id])],
        });
        // A group saves all its files, so it needs the bytes of one that was freed.
        // One transaction: a member whose download did not name the group could lose its bytes to another row.
        await addAgain(
          parts,
          editor,
          again,
          { row: id, place, isWanted: () => true, outdated, leaving },
          batch,
        );
      }),
  };
}

function newGroup(id: string): Pick<CollectionGroup, 'kind' | 'link' | 'selection' | 'status'> {
  return { kind: 'collection', link: { url: id }, selection: {}, status: { state: 'complete' } };
}

const PLACELESS = { listed: false, groups: [], order: 0, addedAt: 0 };

function admit({ context }: Parts, { url, mirrors = [] }: FileSpec): AddOutcome {
  try {
    for (const link of [url, ...mirrors]) context.http.admit(link);
    return { kind: 'added', key: keyOf(url) };
  } catch (error) {
    return { kind: 'refused', problem: problemOf(error) };
  }
}

interface Joining {
  row: Holder;
  place(download: Download, file: FileSpec): UserChanges;
  /** Whether a download that was saved and freed is to be fetched again. */
  isWanted(download: Download, file: FileSpec): boolean;
  /** The keys of files that an update has found changed. They count as that where the host cannot be asked again. */
  outdated?: ReadonlySet<string>;
  /** What the row gives up in the same transaction. */
  leaving?: Leaving;
}

/** For links that have a download already. */
async function addAgain(
  parts: Parts,
  editor: Editor,
  files: Map<string, FileSpec>,
  { row, place, isWanted, outdated, leaving }: Joining,
  also?: Batch,
): Promise<void> {
  const { context, tasks, scheduler } = parts;
  const keys = [...files.keys()];
  const fileOf = ({ key }: Download): FileSpec => files.get(key) as FileSpec;
  const current = async (): Promise<Download[]> =>
    (await tasks.current(keys)).filter((download) => download !== undefined);
  const restarts = (download: Download): boolean => isFreed(download) && isWanted(download, fileOf(download));
  // An update is the user's word to try a group's failed files again.
  const retries = (download: Download): boolean =>
    isFailing(download) && (row !== undefined || bringsNewWay(download, fileOf(download)));
  const halted = (await current()).filter((each) => restarts(each) || retries(each)).map(({ key }) => key);
  await editor.stop(halted);
  const edit: DownloadEdit = (download) => {
    if (!files.has(download.key)) return leaving?.edit(download);
    const fresh = restarts(download) ? startedOver(download) : undefined;
    const renewed = changed(download, fresh ?? {});
    const placed = place(renewed, fileOf(download));
    const listed = placed.given && context.imported.entryFor(changed(renewed, placed));
    const brought = merged(renewed, fileOf(download), retries(renewed), listed);
    const given = { ...placed.given, ...brought.given };
    return { ...fresh, ...placed, ...brought, given, chunks: { ...fresh?.chunks, ...brought.chunks } };
  };
  await editor.amend([...keys, ...(leaving?.shared ?? [])], edit, also);
  await leaving?.finish();
  scheduler.forget(halted);
  context.http.hosts.forgive();
  // A checksum has said which version is wanted. Without one, the server is asked.
  void checkEach(
    parts,
    { row, outdated },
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
  goesOn: boolean,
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
  const known = { ...download, sources };
  const own = download.given.checksum;
  const isOutranked = isUsers(own) && !isUsers(checksum) && !failsChecksum(download) && !isFreed(download);
  const checked = withChecksums(known, {
    ...(checksum && checksum.hex !== own?.hex && !isOutranked && { checksum }),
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
function twinFinder({ context, tasks }: Parts): (key: string) => Promise<Download | undefined> {
  const pathOf = (key: string): string => key.replace(/([?;&]|%3b).*/i, '');
  let keysByPath: Map<string, string[]> | undefined;
  const keysByUnsigned = new Map<string, string[]>();
  return async (key) => {
    keysByPath ??= groupBy(await context.store.keys(), pathOf);
    // Taking a signature off is slow, so that is done only under the paths that are asked for.
    for (const [unsigned, keys] of groupBy(keysByPath.get(pathOf(key)) ?? [], unsignedOf))
      keysByUnsigned.set(unsigned, keys);
    keysByPath.delete(pathOf(key));
    const twins = await tasks.current(keysByUnsigned.get(unsignedOf(key)) ?? []);
    return twins.find((download) => download && !isFinished(download.status.state) && !isSavable(download));
  };
}

/**
 * A file that is still stored waits for the user's word. One that was saved and freed is fetched anew, and so is one
 * that stays stored for other rows.
 */
async function checkEach(
  parts: Parts,
  { row, outdated }: Pick<Joining, 'row' | 'outdated'>,
  downloads: Download[],
): Promise<void> {
  const { context, tasks } = parts;
  const renewed = (download: Download): UserChanges & { chunks: { clear: true } } => ({
    ...startedOver(download),
    ...withoutListedHashes(download),
  });
  /** True where the row needs a download of its own. */
  const check = async (stored: StoredDownload, signal: AbortSignal): Promise<boolean> => {
    if (!isFinished(stored.download.status.state)) return false;
    const isOutdated = outdated?.has(stored.download.key);
    const isNewer = (await hasNewerVersion(context, stored, signal)) ?? isOutdated;
    const instead =
      isNewer && !isFreed(stored.download) && (await standInFor(context, stored.download, signal));
    // A page that stands in for the file is no reason to give the file up.
    if (isNewer && isHeldByOthers(stored.download, row)) return !instead || Boolean(isOutdated);
    await stored.exclusive(({ download, commit }) => {
      // Without a proof, the check has found a stored chunk damaged.
      if (!isNewer) return commit(download.proof ? {} : { event: { type: 'requeue' } });
      if (!isFreed(download))
        return commit({
          event: { type: 'block', problem: { kind: 'newer-version', ...(instead && { instead }) } },
        });
      const { chunks, ...changes } = renewed(download);
      return commit(changes, chunks);
    });
    return false;
  };
  const renew = async (shared: string): Promise<void> => {
    if (!(await tasks.exclusiveTask(shared, check))) return;
    const key = await ownCopy(parts, { key: shared, group: row }, false);
    if (key !== shared) await tasks.command((editor) => editor.edit([key], renewed));
  };
  for (const { key } of downloads) await renew(key).catch(() => undefined);
}
