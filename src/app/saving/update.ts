// An update that the user has confirmed is on record as the collection's picks. Their `gone` paths are its last step,
// and stay on record until they are done, so a crash only puts that step off.
import { stateOfGroup, type Group } from '../../model/jobs/group';
import { settleFolder } from '../../save/collection/folder';
import { prefixIn } from '../../save/folder/subfolder';
import type { Context } from '../family';

type Named = Pick<Group, 'id' | 'name'>;

/** While `work` runs, no tab begins or finishes an update of the collection. */
export function holdingUpdates<Result>(
  { locks }: Context,
  job: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return locks.request(`keepbytes-update ${job}`, work);
}

/** Once the whole collection is saved, deletes from its folder what the update dropped. */
export function finishUpdate(context: Context, job: Named): Promise<void> {
  const { storage, destinations } = context;
  return holdingUpdates(context, job.id, async () => {
    if ((await destinations.written.picks(job.id)).gone.length === 0) return;
    // News may be older than an update that has begun since.
    const [jobs, removals] = await Promise.all([storage.groups(), storage.removals()]);
    const now = jobs.find(({ id }) => id === job.id);
    const isRemoved = removals.some(({ groups }) => groups.includes(job.id));
    if (now && stateOfGroup(now) === 'saved' && !isRemoved) await deleteDropped(context, job);
  });
}

/** Only inside `holdingUpdates`. */
export async function deleteDropped(context: Context, job: Named): Promise<void> {
  const remembered = context.saver.folders.of(job.id);
  if (!remembered?.granted) return;
  const disk = context.saver.disk;
  await settleFolder(disk, remembered.folder, await prefixIn(disk.written, remembered, job), job.id);
  context.emit({ kind: 'folder-tidied', job: job.id });
}
