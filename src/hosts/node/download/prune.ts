import { safePath } from '../../../formats/files/paths';
import { folded } from '../../../lib/folded';
import { dropsMost, foldersOf, leftOutOf, vanishedFolders } from '../../../model/jobs/listing-changes';
import { mayDestroyFile } from '../../../save/may-destroy';
import { isFailure } from '../../../storage/folder';
import { counted } from '../../../text/units';
import type { Taken } from './plan';
import type { Run } from './run';

/** Deletes the files that were written for a collection and that it no longer lists, where the options say so. */
export async function prune(run: Run, { digest, prefix, listed, wanted }: Taken): Promise<void> {
  const { disk, folder, options } = run;
  const ids = new Set(wanted.map(({ identity }) => identity.id));
  // A file that a pattern leaves out is still listed.
  const paths = new Set(listed.files.map(({ path }) => folded(safePath(prefix + path))));
  const isUnread = leftOutOf(listed);
  const earlier = disk.written.all().filter(({ origin }) => origin?.collection === digest);
  const gone = earlier.filter(
    ({ job = '', path }) => !ids.has(job) && !paths.has(folded(path)) && !isUnread(path.slice(prefix.length)),
  );
  if (gone.length === 0) return;
  const what = `“${listed.name}” no longer lists ${counted(gone.length, 'file')}`;
  if (!options.delete) return run.note(`${what}. Nothing was deleted.`);
  const confirmed = new Set(gone.map(({ path }) => path));
  if (dropsMost({ files: earlier.map(({ path }) => ({ url: '', path })) }, { gone: [...confirmed] }))
    return run.note(`${what}, which is most of them and may be its host’s fault. Nothing was deleted.`);
  const refused = await refusedFolders(
    run,
    listed,
    [...confirmed].map((path) => path.slice(prefix.length)),
  );

  for (const record of gone) {
    const { path, job = '' } = record;
    if (refused.some((above) => path.startsWith(prefix + above))) continue;
    const state = await folder.stat(path);
    if (isFailure(state)) {
      if (state.failure === 'absent') await disk.written.delete(record);
    } else if (
      mayDestroyFile(state, [record], { kind: 'gone', job, path, confirmed }) &&
      !(await folder.remove(path))
    ) {
      await disk.written.delete(record);
      run.note(`Deleted ${path}, which is no longer listed.`);
      for (const above of foldersOf(path).reverse()) await folder.remove(above.slice(0, -1));
    } else run.note(`${path} is no longer listed, and stays: KeepBytes did not write it as it is.`);
  }
}

/** A server leaves a folder that it refuses out of the index, so only its 404 shows that the folder has gone. */
async function refusedFolders(
  { service, signal }: Run,
  { link, files }: Taken['listed'],
  gone: string[],
): Promise<string[]> {
  if (!link || !/^http.*\/$/.test(link.url)) return [];
  const refused: string[] = [];
  for (const above of vanishedFolders(gone, files).keys()) {
    const url = link.url + above.split('/').map(encodeURIComponent).join('/');
    const reply = await service.send({ ...link, url, method: 'HEAD', signal }).catch(() => undefined);
    if (![404, 410].includes(reply?.status ?? 0)) refused.push(above);
  }
  return refused;
}
