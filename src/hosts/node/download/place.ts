import { numbered, safePath } from '../../../formats/files/paths';
import type { Entry } from '../../../jobs/entries/entry';
import { storedEntry } from '../../../jobs/entries/stored-file';
import { compare } from '../../../lib/content';
import { folded } from '../../../lib/folded';
import { checksumOf, pathOf, type Download } from '../../../model/download';
import { folderDestination } from '../../../save/folder/destination';
import type { Movable } from '../../../storage/disk/folder';
import type { Origin } from '../../../storage/disk/written';
import { isFailure, type FileState } from '../../../storage/folder';
import { Failed, placeOf, type Run, type Wanted } from './run';
import type { FileResult } from './types';

/** Gives a whole download its name. `partial` is the file that it went on from. */
export async function placeDownload(
  run: Run,
  wanted: Wanted,
  download: Download,
  partial?: FileState,
): Promise<FileResult> {
  const { version, sources, proof = 'unproven', sha256 } = download;
  const date = new Date(version?.lastModified ?? NaN);
  const content = storedEntry(run.storage, download, await freePath(run, wanted, pathOf(download)));
  let isSynced: boolean | undefined;
  const entry: Entry & Movable = {
    ...content,
    moveTo: async (path) =>
      void (isSynced = await run.parts.moveTo(download, path, isNaN(+date) ? undefined : date)),
    recognizes: async (existing) =>
      Boolean(run.options.continue) &&
      (existing.size === partial?.size || (await compare(content, existing)) === 'beginning'),
  };
  const vouches = sources[0]?.vouches && proof !== 'unproven';
  const path = await placeEntry(run, wanted, wanted.identity.id, entry, (changed) => ({
    ...{ proof, sha256, checksum: proof === 'verified' ? checksumOf(download)?.hex : undefined },
    synced: isSynced ? changed : undefined,
    server: vouches ? { version, resource: sources[0]?.resource } : undefined,
  }));
  const state = isSynced === undefined ? 'unchanged' : 'saved';
  return { ...placeOf(run, wanted, path), state, proof, size: content.size, sha256 };
}

/** Writes the entry under its exact path, and puts on record where it came from. */
export async function placeEntry(
  run: Run,
  { identity, collection }: Wanted,
  job: string,
  entry: Entry,
  originOf: (changed: number) => Omit<Origin, 'link'>,
): Promise<string> {
  const { disk, folder, options, signal } = run;
  // Another run may have written it meanwhile.
  if (!isFailure(await folder.stat(safePath(entry.path)))) disk.written.catchUp();
  const exact = { ...entry, job, exact: true, agreed: () => Boolean(options.overwrite) };
  const path = await folderDestination(disk, folder).write(exact, { signal, advance: () => undefined });
  if (path === undefined) throw new Failed({ kind: 'in-the-way' });
  const state = await folder.stat(path);
  const records = await disk.written.ofJob(job);
  for (const record of records)
    if (record.path !== path) await disk.written.delete(record);
    else if (!isFailure(state))
      await disk.written.put({
        ...record,
        origin: { ...originOf(state.changed), link: identity.link, collection },
      });
  return path;
}

/** A name that a server gave is numbered where another link's file has it. */
export async function freePath(
  run: Run,
  { path: expected, identity, holdsPath }: Wanted,
  given: string,
): Promise<string> {
  const { wantedPaths, disk, folder } = run;
  const path = safePath(given);
  if (path === expected && holdsPath) return path;
  const [parent, name] = [path.replace(/[^/]*$/, ''), path.replace(/.*\//, '')];
  for (let number = 1; ; number++) {
    const tried = parent + numbered(name, number);
    const records = await disk.written.at(tried);
    const isOthers =
      records.length > 0 &&
      records.every(({ job }) => job !== identity.id) &&
      !isFailure(await folder.stat(tried));
    if (isOthers || wantedPaths.has(folded(tried))) continue;
    wantedPaths.add(folded(tried));
    return tried;
  }
}
