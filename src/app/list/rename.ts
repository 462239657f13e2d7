import { unusable } from '../../formats/unusable';
import type { CommandInput } from '../../model/command';
import { isSavable } from '../../model/download';
import { savesWhenDone } from '../../model/when-done';
import { downloadsOf } from '../../storage/records';
import type { Context } from '../family';

export async function rename(context: Context, place: CommandInput<'setPlace'>): Promise<void> {
  const { send, storage } = context;
  const rows = 'key' in place ? { keys: [place.key], groups: [] } : { keys: [], groups: [place.id] };
  const followed = (await downloadsOf(storage, rows)).filter(savesWhenDone);
  if (followed.some(isSavable)) throw unusable('It is being saved, so it keeps its name and folder.');
  await ('key' in place ? send('setPlace', place) : renameJob(context, place));
  // The browser names a save as it begins, so one that follows its download begins again, from the stored bytes.
  for (const { key } of followed) {
    await send('saveWhenDone', { key });
    await send('saveWhenDone', { key, wish: 'asked', unlessFinished: true });
  }
}

async function renameJob(
  { send, storage, saver }: Context,
  place: Extract<CommandInput<'setPlace'>, { id: string }>,
): Promise<void> {
  const { written } = saver.disk;
  // Its files must not end up in two folders.
  if ((await written.ofJob(place.id)).length > 0)
    throw unusable('Some of its files are saved already, so it keeps its name and folder.');
  await send('setPlace', place);
  const job = (await storage.groups()).find(({ id }) => id === place.id);
  if (job) await written.subfolder(job.id, job.folder ? `${job.folder}/${job.name}` : job.name, true);
}
