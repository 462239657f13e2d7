import { createHash } from 'node:crypto';
import { folderByRules } from '../../../formats/files/folder-rules';
import { numbered, safePath } from '../../../formats/files/paths';
import type { Entry } from '../../../jobs/entries/entry';
import { storedEntry } from '../../../jobs/entries/stored-file';
import { compare } from '../../../lib/content';
import { folded } from '../../../lib/folded';
import { checksumOf, givenPathOf, pathOf, type Download, type Proof } from '../../../model/download';
import { folderDestination } from '../../../save/folder/destination';
import { mayDestroyFile } from '../../../save/may-destroy';
import type { Dated, Movable } from '../../../storage/disk/folder';
import { SMALL_FILE } from '../../../storage/disk/part';
import type { Origin } from '../../../storage/disk/written';
import { isFailure, orThrow, type FileState } from '../../../storage/folder';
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
  const content = storedEntry(
    run.storage,
    download,
    await claimPath(run, wanted, partial ? givenPathOf(download) : sortedPathOf(run, download)),
  );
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
  const path = await placeEntry(run, wanted, entry, (changed) => ({
    ...{ proof, sha256, checksum: proof === 'verified' ? checksumOf(download)?.hex : undefined },
    synced: isSynced ? changed : undefined,
    server: vouches ? { version, resource: sources[0]?.resource } : undefined,
  }));
  const state = isSynced === undefined ? 'unchanged' : 'saved';
  return { ...placeOf(run, wanted, path), state, proof, size: content.size, sha256 };
}

/** The rules are asked anew, since a download that an earlier run began has its name without its folder. */
export function sortedPathOf({ service }: Run, download: Download): string {
  return pathOf({ ...download, sortedInto: folderByRules(service.engine.settings().sorting, download) });
}

/** Writes a file that is made from stored bytes: a video, or a ZIP's member. */
export async function placeMade(
  run: Run,
  wanted: Wanted,
  entry: Entry & Dated,
  origin: { proof: Proof; madeFrom?: string },
): Promise<FileResult> {
  let sha256: string | undefined;
  async function* read(): ReturnType<Entry['read']> {
    const hash = createHash('sha256');
    for await (const bytes of entry.read()) {
      hash.update(bytes);
      yield bytes;
    }
    sha256 = hash.digest('hex');
  }
  const hashed = { ...entry, read, path: await claimPath(run, wanted, entry.path) };
  const before = await run.folder.stat(hashed.path);
  const isWritten = (changed: number): boolean => isFailure(before) || before.changed !== changed;
  const path = await placeEntry(run, wanted, hashed, (changed, size) => ({
    ...{ ...origin, sha256 },
    synced: isWritten(changed) && size > SMALL_FILE ? changed : undefined,
  }));
  entry.onWritten?.(path);
  const { size, changed } = orThrow(await run.folder.stat(path));
  const state = isWritten(changed) ? 'saved' : 'unchanged';
  return { ...placeOf(run, wanted, path), state, proof: origin.proof, size, sha256 };
}

/** Fails now where the file could not take its name at the end. One that `mayBeSame` is compared then instead. */
export async function checkWay(
  run: Run,
  wanted: Wanted,
  given: string,
  mayBeSame: (size: number, path: string) => boolean,
): Promise<void> {
  const { disk, folder, options } = run;
  const path = await freePath(run, wanted, given);
  const state = await folder.stat(path);
  if (options.overwrite || isFailure(state) || mayBeSame(state.size, path)) return;
  disk.written.catchUp();
  const records = await disk.written.at(path);
  const reasons = [{ kind: 'cut-short' }, { kind: 'newer-version', job: wanted.identity.id, path }] as const;
  if (!reasons.some((reason) => mayDestroyFile(state, records, reason)))
    throw new Failed({ kind: 'in-the-way' });
}

/** Writes the entry under its exact path, and puts on record where it came from. */
async function placeEntry(
  run: Run,
  { identity, collection }: Wanted,
  entry: Entry,
  originOf: (changed: number, size: number) => Omit<Origin, 'link'>,
): Promise<string> {
  const { disk, folder, options, signal } = run;
  const job = identity.id;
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
        origin: { ...originOf(state.changed, state.size), link: identity.link, collection },
      });
  return path;
}

/** A server does not get to write a hidden file, such as `.bashrc`, which other programs would obey. */
export function unhidden(name: string): string {
  return name.replace(/^\./, '_');
}

async function claimPath(run: Run, wanted: Wanted, given: string): Promise<string> {
  for (;;) {
    const path = await freePath(run, wanted, given);
    const isOwn = wanted.holdsPath && path === wanted.path;
    // Another file of this run may have taken it meanwhile.
    if (isOwn || run.wantedPaths.size < run.wantedPaths.add(folded(path)).size) return path;
  }
}

/** A name that a server gave is numbered where another link's file has it. */
async function freePath(
  run: Run,
  { path: expected, identity, holdsPath }: Wanted,
  given: string,
): Promise<string> {
  const { wantedPaths, disk, folder } = run;
  const path = safePath(given);
  if (path === expected && holdsPath) return path;
  const [parent, last] = [path.replace(/[^/]*$/, ''), path.replace(/.*\//, '')];
  const name = `/${expected}`.endsWith(`/${last}`) ? last : unhidden(last);
  for (let number = 1; ; number++) {
    const tried = parent + numbered(name, number);
    const records = await disk.written.at(tried);
    const isOthers =
      records.length > 0 &&
      records.every(({ job }) => job !== identity.id) &&
      !isFailure(await folder.stat(tried));
    if (!isOthers && !wantedPaths.has(folded(tried))) return tried;
  }
}
