import { safePath } from '../../../formats/files/paths';
import { folded } from '../../../lib/folded';
import { dropsMost, leftOutOf, vanishedFolders } from '../../../model/jobs/listing-changes';
import { deleteDropped } from '../../../save/collection/folder';
import type { DiskRecord } from '../../../storage/disk/written';
import { FolderError, isFailure } from '../../../storage/folder';
import { counted } from '../../../text/units';
import type { Host } from './host';
import type { Taken } from './plan';
import type { Run } from './run';

/** Deletes the files that were written for a collection and that it no longer lists, where the options say so. */
export async function prune(run: Run, { digest, prefix, listed, wanted }: Taken): Promise<void> {
  const { disk, options } = run;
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

  for (const record of gone)
    if (!refused.some((above) => record.path.startsWith(prefix + above)))
      await deleteGone(run, record, run.note);
}

/** Deletes a file that its host has dropped, if it is still as KeepBytes wrote it. */
export async function deleteGone(
  { disk, folder }: Host,
  record: DiskRecord,
  note: (text: string) => void,
): Promise<void> {
  const { path, job = '' } = record;
  const state = await folder.stat(path);
  if (isFailure(state)) return state.failure === 'absent' ? disk.written.delete(record) : undefined;
  try {
    const isDeleted = await deleteDropped(disk, folder, path, { job, path, confirmed: new Set([path]) });
    note(
      isDeleted
        ? `Deleted ${path}, which its host has dropped.`
        : `${path} stays, though its host has dropped it: KeepBytes did not write it as it is.`,
    );
  } catch (error) {
    if (!(error instanceof FolderError)) throw error;
    note(`${path} could not be deleted (${error.message}).`);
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
