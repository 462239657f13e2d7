import { unusable } from '../../formats/unusable';
import type { CommandInput } from '../../model/command';
import type { Context } from '../family';

export async function rename(
  { send, storage, saver }: Context,
  place: CommandInput<'setPlace'>,
): Promise<void> {
  if ('key' in place) return send('setPlace', place);
  const { written } = saver.disk;
  // Its files must not end up in two folders.
  if ((await written.ofJob(place.id)).length > 0)
    throw unusable('Some of its files are saved already, so it keeps its name and folder.');
  await send('setPlace', place);
  const job = (await storage.groups()).find(({ id }) => id === place.id);
  if (job) await written.subfolder(job.id, job.folder ? `${job.folder}/${job.name}` : job.name, true);
}
