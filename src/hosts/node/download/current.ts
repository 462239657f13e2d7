import { join } from 'node:path';
import { newDownload } from '../../../engine/commands/new-download';
import { startHasher } from '../../../engine/stored/hashing';
import { MiB } from '../../../lib/bytes';
import { Mutex } from '../../../lib/waiting';
import type { Algorithm } from '../../../model/checksum';
import type { Download } from '../../../model/download';
import { isAsSeen } from '../../../save/may-destroy';
import { readAt, sync, withFile } from '../../../storage/disk/file-io';
import { SMALL_FILE } from '../../../storage/disk/part';
import type { DiskRecord, Origin } from '../../../storage/disk/written';
import { isFailure, stateOf } from '../../../storage/folder';
import { createHasher } from './hasher';
import { placeOf, type Run, type Wanted } from './run';
import type { FileResult } from './types';

/** Files are read one at a time, through one buffer. */
const reading = new Mutex();
let buffer: Uint8Array<ArrayBuffer> | undefined;

/**
 * The result for a file that the folder has already. It fetches at most a few bytes, and with a checksum none.
 * `madeFrom` is as in `Origin`, and stands for the server's word.
 */
export async function resultIfCurrent(
  run: Run,
  wanted: Wanted,
  madeFrom?: string,
): Promise<FileResult | undefined> {
  const { folder, disk } = run;
  const { file, identity, collection } = wanted;
  const record = (await disk.written.ofJob(identity.id)).at(-1);
  const path = record?.path ?? wanted.path;
  const state = await folder.stat(path);
  if (isFailure(state)) return undefined;
  // A power cut can leave a file empty whose bytes had not reached the disk.
  if (record?.origin && !record.origin.synced && state.size === 0 && record.seen?.size) {
    await disk.written.put({ ...record, begun: true });
    return undefined;
  }
  if (state.size !== (file.size ?? state.size)) return undefined;

  const checksum =
    madeFrom === undefined ? (file.checksum ?? run.listedChecksum({ ...file, path })) : undefined;
  const earlier = record?.origin;
  const isSeen = record !== undefined && isAsSeen(state, record);
  const isBelieved = isSeen && earlier?.synced === state.changed;
  let origin: Origin;
  if (isBelieved && (!checksum || [earlier.checksum, earlier.sha256].includes(checksum.hex)))
    origin = earlier;
  else if (checksum || (earlier?.sha256 && record?.seen?.size === state.size)) {
    const { algorithm, hex } = checksum ?? { algorithm: 'sha256', hex: earlier?.sha256 };
    const digests = await digestsOf(run, path, state.size, algorithm).catch(() => undefined);
    const isSame = digests?.sha256 !== undefined && digests.sha256 === earlier?.sha256;
    // It is still what was written, whatever has happened to its date, and so may be replaced by a newer version.
    if (record && isSame && !isSeen) await disk.written.put({ ...record, seen: stateOf(state) });
    if (!digests || digests[algorithm] !== hex) return undefined;
    const synced = state.size > SMALL_FILE ? state.changed : undefined;
    origin = {
      link: identity.link,
      proof: 'verified',
      ...(isSame && earlier),
      sha256: digests.sha256,
      synced,
    };
  } else return undefined;

  if (checksum) origin = { ...origin, proof: 'verified', checksum: checksum.hex };
  else if (
    madeFrom === undefined
      ? !(await isSameOnServer(run, wanted, origin, state.size))
      : origin.madeFrom !== madeFrom
  )
    return undefined;
  const own = Boolean(record?.begun) || (record?.own && origin.sha256 === earlier?.sha256);
  const now: DiskRecord = {
    ...record,
    ...{ folder: folder.id, path, job: identity.id, seen: stateOf(state), own, begun: undefined },
    origin: { ...origin, collection },
  };
  if (JSON.stringify(now) !== JSON.stringify(record)) await disk.written.put(now);
  const { proof, sha256 } = origin;
  return { ...placeOf(run, wanted, path), state: 'unchanged', proof, size: state.size, sha256 };
}

/** A large file is also synced, so that its dates can stand for its bytes from then on. */
function digestsOf(
  { folder, signal }: Run,
  path: string,
  size: number,
  algorithm: Algorithm,
): Promise<Partial<Record<Algorithm, string>>> {
  const read = async (fd: number): Promise<Partial<Record<Algorithm, string>>> => {
    const names = [...new Set<Algorithm>(['sha256', algorithm])];
    const hashers = await Promise.all(names.map((name) => startHasher(createHasher, name, size)));
    buffer ??= new Uint8Array(MiB);
    for (let at = 0; at < size; at += MiB) {
      signal.throwIfAborted();
      const bytes = await readAt(fd, buffer.subarray(0, size - at), at);
      for (const hasher of hashers) hasher.update(bytes);
    }
    // Windows syncs no file that is open for reading.
    if (size > SMALL_FILE) await sync(fd).catch(() => undefined);
    return Object.fromEntries(names.map((name, index) => [name, hashers[index]?.digest()]));
  };
  return reading.run(() => withFile(join(folder.root, path), read));
}

/** Puts the saved file's record before the engine, which asks the host as it does for a collection's update. */
async function isSameOnServer(
  run: Run,
  { file, identity }: Wanted,
  origin: Origin,
  total: number,
): Promise<boolean> {
  const { storage, service } = run;
  if (!origin.server || origin.link !== identity.link) return false;
  const { version, resource } = origin.server;
  const { download } = newDownload(file, { listed: false, groups: [], order: 0, addedAt: 0 });
  const key = `${download.key}#saved-${identity.id}`;
  const saved: Download = {
    ...{ ...download, key, version, total, stored: [{ start: 0, end: total }] },
    status: { state: 'saved', bytes: 'freed' },
    sources: download.sources.slice(0, 1).map((source) => ({ ...source, resource })),
  };
  await storage.commit({ writes: [{ download: saved }] });
  const [answer] = await run.patiently(file.url, service.commands.askHost({ keys: [key] }));
  await storage.commit({ remove: [key] });
  return answer === 'same';
}
