import { entriesOf } from '../../../jobs/entries/entries';
import { isVideo, type VideoGroup } from '../../../model/jobs/group';
import { keyOf } from '../../../model/link';
import { digestOf } from '../../../storage/disk/control-file';
import { orThrow } from '../../../storage/folder';
import { INNER_PARTS } from './host';
import { freePath, placeEntry } from './place';
import { Failed, failedBy, placeOf, type Run, type Wanted } from './run';
import type { FileResult } from './types';
import { standingOfJob } from './watcher';

/** Follows the video that a playlist has become, and writes it with its subtitles. */
export async function fetchVideo(run: Run, wanted: Wanted): Promise<FileResult[]> {
  const { storage, service, parts, watcher } = run;
  const link = keyOf(wanted.file.url);
  const find = async (): Promise<VideoGroup> => {
    run.signal.throwIfAborted();
    const group = (await storage.groups()).filter(isVideo).findLast(({ id }) => keyOf(id) === link);
    if (!group) throw new Error('The playlist has left no video');
    return group;
  };
  let group = await find();
  const targets = { groups: [group.id] };
  const keys = [...new Set((await storage.members(group.id)).map(({ key }) => key))];
  const prefix = wanted.path.replace(/[^/]*$/, '');
  try {
    await resumeSegments(run, wanted, group, keys);
    const ending = await watcher.follow(group.id, link, standingOfJob(await find()));
    group = await find();
    if (typeof ending === 'object') throw new Failed(ending.gaveUp, true);
    if (group.status.problem) throw new Failed(group.status.problem);
    return await write(run, wanted, group, prefix);
  } catch (error) {
    run.signal.throwIfAborted();
    await service.commands.pause({ targets });
    let kept = 0;
    for (const key of keys) kept += await parts.leave(key);
    return [{ ...placeOf(run, wanted, prefix + group.name), ...failedBy(error), kept }];
  } finally {
    if (!run.signal.aborted) await service.commands.remove({ targets });
  }
}

/** A segment is known by its address and place, in a playlist of the same length. */
async function resumeSegments(
  run: Run,
  { identity }: Wanted,
  group: VideoGroup,
  keys: string[],
): Promise<void> {
  const { service, parts, identities, storage } = run;
  const video = JSON.stringify([identity.id, group.selection, group.video.seconds, keys.length]);
  const earlier = keys.flatMap((key, index) => {
    const own = { id: digestOf(`${video} ${index}`), link: digestOf(new URL(key).pathname) };
    identities.set(key, own);
    const part = parts.earlier.find(`${INNER_PARTS}/`, own);
    return part ? { key, part } : [];
  });
  if (earlier.length === 0) return;
  const targets = { groups: [group.id] };
  await service.commands.pause({ targets });
  for (const { key, part } of earlier) {
    const [fresh] = await storage.downloads([key]);
    if (fresh?.stored.length === 0) await parts.resume(fresh, part, run.signal);
  }
  await service.commands.resume({ targets });
}

async function write(run: Run, wanted: Wanted, group: VideoGroup, prefix: string): Promise<FileResult[]> {
  const proof = group.tally.proofs.unproven ? 'unproven' : 'consistent';
  const results: FileResult[] = [];
  for await (const entry of (await entriesOf(run.storage, group, { prefix })).entries) {
    const id = digestOf(`${wanted.identity.id} ${results.length}`);
    const own = { ...wanted, identity: { ...wanted.identity, id } };
    const placed = { ...entry, path: await freePath(run, own, entry.path) };
    const before = await run.folder.stat(placed.path);
    const path = await placeEntry(run, own, id, placed, () => ({ proof }));
    entry.onWritten?.(path);
    const { size, changed } = orThrow(await run.folder.stat(path));
    const state = 'changed' in before && before.changed === changed ? 'unchanged' : 'saved';
    results.push({ ...placeOf(run, wanted, path), state, proof, size });
  }
  return results;
}
