import { entriesOf } from '../../../jobs/entries/entries';
import { isVideo, type VideoGroup } from '../../../model/jobs/group';
import { keyOf } from '../../../model/link';
import { digestOf } from '../../../storage/disk/control-file';
import { noteOf } from '../../../text/video';
import { INNER_PARTS } from './host';
import { checkWay, placeMade } from './place';
import { Failed, failedBy, placeOf, type Run, type Wanted } from './run';
import type { FileResult } from './types';
import { fileOf, markMadeFrom, storedVersionOf } from './video-version';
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
  const path = group.video.prefix + group.name;
  try {
    await checkWay(run, fileOf(wanted, 0), path, () => false);
    await resumeSegments(run, wanted, group, keys);
    const ending = await watcher.follow(group.id, link, standingOfJob(await find()));
    group = await find();
    if (typeof ending === 'object') throw new Failed(ending.problem, ending.gaveUp);
    const { problem } = group.status;
    // As the app's Save anyway.
    const isAccepted = run.options.accept && group.video.survey && problem?.kind !== 'changed';
    if (problem && !isAccepted) throw new Failed(problem);
    return await write(run, wanted, group);
  } catch (error) {
    run.signal.throwIfAborted();
    await service.commands.pause({ targets });
    let kept = 0;
    for (const key of keys) kept += await parts.leave(key);
    return [{ ...placeOf(run, wanted, path), ...failedBy(error), kept }];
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

async function write(run: Run, wanted: Wanted, group: VideoGroup): Promise<FileResult[]> {
  const { name, status, tally, video } = group;
  const proof = status.problem || tally.proofs.unproven ? 'unproven' : 'consistent';
  const results: FileResult[] = [];
  for await (const entry of (await entriesOf(run.storage, group, { prefix: video.prefix })).entries)
    results.push(await placeMade(run, fileOf(wanted, results.length), entry, { proof }));
  for (const note of video.leftOut ?? []) run.note(`${name}: ${noteOf(note)}`);
  if (proof === 'consistent')
    await markMadeFrom(run, wanted, results.length, await storedVersionOf(run, group));
  return results;
}
