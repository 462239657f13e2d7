import { numbered } from '../formats/files/paths';
import { folded } from '../lib/folded';
import { isFreed } from '../model/download';
import { isFailure, orThrow } from '../storage/folder';
import type { StorageReader } from '../storage/storage';
import { PICKED, type Written, type WrittenFile } from '../storage/written';
import type { Destinations } from './destinations';
import { mayDestroyFile } from './may-destroy';
import type { Destination } from './save';

/**
 * Has the user pick a file for one entry; undefined if they cancel. A picker empties the file that is picked, so it is
 * never offered the name of an earlier save: any may have become an only copy. `id` is the same for the same bytes,
 * which may be offered their earlier name.
 */
export async function pickFile(
  { storage, destinations }: { storage: StorageReader; destinations: Destinations },
  wanted: string,
  id?: string,
): Promise<Destination | undefined> {
  if (!destinations.canPickFile()) return destinations.downloads;
  const { written } = destinations;
  // Saving is the way out of a full quota, so it goes on without the record of names.
  const earlier = await earlierPicks(storage, written).catch(() => new Map<string, WrittenFile>());
  const isTaken = (name: string): boolean =>
    earlier.has(folded(name)) && (id === undefined || earlier.get(folded(name))?.content !== id);
  let number = 1;
  while (isTaken(numbered(wanted, number))) number++;

  const file = await destinations.pickFile(numbered(wanted, number));
  if (!file) return undefined;
  const record = recordOf(file.name, id);
  await written.put(record).catch(() => undefined);
  return {
    confirms: true,
    file: file.name,
    async write(entry, watch) {
      orThrow(await file.write(entry, watch));
      return file.name;
    },
    // The empty file that the picker made would pass for the download.
    async abandon() {
      const now = await file.stat();
      if (isFailure(now) || !mayDestroyFile(now, [{ ...record, begun: true }], { kind: 'cut-short' })) return;
      const before = earlier.get(record.path);
      await file.remove();
      await (before ? written.put(before) : written.delete(record));
    },
  };
}

function recordOf(name: string, content?: string): WrittenFile {
  return { folder: PICKED, job: PICKED, path: folded(name), content };
}

/** By folded name. Saves that were made before there was a record are known only to their rows. */
async function earlierPicks(storage: StorageReader, written: Written): Promise<Map<string, WrittenFile>> {
  const byPath = (files: WrittenFile[]) => new Map(files.map((file) => [file.path, file]));
  const recorded = await written.ofJob(PICKED);
  if (recorded.length > 0) return byPath(recorded);
  const copies = (await storage.downloadsIn(['saved']))
    .filter(isFreed)
    .flatMap(({ savedAs }) => savedAs ?? []);
  const ofRows = byPath(copies.map((copy) => recordOf(copy.in ?? copy.path)));
  await Promise.all([...ofRows.values()].map((file) => written.put(file))).catch(() => undefined);
  return ofRows;
}
