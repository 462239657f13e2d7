import type { RowFile } from '../../jobs/entries/entry';
import { filesIn, pathsOf } from '../../jobs/entries/row-files';
import { compareFolder } from '../../save/collection/folder';
import { prefixIn } from '../../save/folder/subfolder';
import { savedCopiesOf } from '../../save/results/results';
import { isCopyIn } from '../../save/save';
import type { Context } from '../family';
import type { SavedPlaces } from '../interface/saving';
import { holdingUpdates } from './update';

export async function savedPlaces(context: Context, id: string): Promise<SavedPlaces> {
  const { storage, list, service } = context;
  const { folders } = context.saver;
  const disk = context.saver.disk;
  await Promise.all([list.open(), folders.open()]);
  const [job, remembered, files] = [list.groups.get(id), folders.of(id), await filesIn(storage, id)];
  const copies = files.flatMap(savedCopiesOf);
  const prefix = job && remembered ? await prefixIn(disk.written, remembered, job) : '';
  const namesOf = (confirmed: boolean): string[] => {
    const places = copies
      .filter((copy) => copy.in && copy.confirmed === confirmed)
      .map((copy) => `${copy.in}${prefix && copy.path.startsWith(prefix) ? `/${prefix.slice(0, -1)}` : ''}`);
    return [...new Set(places)];
  };
  const places = { saved: namesOf(true), handed: namesOf(false) };

  if (job && remembered?.granted) {
    const { folder } = remembered;
    const found = await holdingUpdates(context, id, () => compareFolder(disk, folder, prefix, id));
    if (!found) return places;
    const isElsewhere = (file: RowFile): boolean =>
      !savedCopiesOf(file).some((copy) => isCopyIn(copy, folder));
    const away = new Set(files.filter(isElsewhere).map(({ path }) => path));
    const missing = found.missing.filter((path) => !away.has(path));
    const elsewhere = found.missing.length - missing.length;
    return { ...places, folder: { ...found, name: folder.name, missing, elsewhere } };
  }
  const [copy] = copies;
  if (!service.savesItself || !copy || copy.in) return places;
  const depth = 1 + (job?.folder ? job.folder.split('/').length : 0);
  const subfolder = copy.path.split('/').slice(0, depth).join('/');
  return { ...places, downloads: { subfolder, renamed: renamedAmong(files, depth) } };
}

/** The browser's download folder cannot be read, but the browser has said which names it gave. */
function renamedAmong(files: readonly RowFile[], depth: number): string[] {
  const wanted = pathsOf(files.map(({ download, path }) => ({ key: download.key, path })));
  return files.flatMap((file) => {
    const given = savedCopiesOf(file).map(({ path }) => path.split('/').slice(depth).join('/'));
    return given.every((path) => wanted.get(file.download.key)!.includes(path)) ? [] : given;
  });
}
