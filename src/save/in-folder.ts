import { createMD5, createSHA1, createSHA256, createSHA512 } from 'hash-wasm';
import type { Algorithm } from '../model/checksum';
import type { FileSpec } from '../model/download';
import { blobEntry, type Entry } from './entry';
import { fileInFolder } from './folder';

const HASHERS = {
  sha512: createSHA512,
  sha256: createSHA256,
  sha1: createSHA1,
  'git-sha1': createSHA1,
  md5: createMD5,
};

/** Whether the folder has this very file at `path`. Only a checksum can tell before the file is fetched. */
export async function isInFolder(
  root: FileSystemDirectoryHandle,
  path: string,
  { size, checksum }: FileSpec,
): Promise<boolean> {
  if (!checksum) return false;
  const file = await fileInFolder(root, path);
  if (!file || file.size !== (size ?? file.size)) return false;
  return (await hashOf(blobEntry(path, file), checksum.algorithm)) === checksum.hex;
}

export async function hashOf(entry: Entry, algorithm: Algorithm = 'sha256'): Promise<string> {
  const hasher = await HASHERS[algorithm]();
  if (algorithm === 'git-sha1') hasher.update(`blob ${entry.size}\0`);
  for await (const bytes of entry.read()) hasher.update(bytes);
  return hasher.digest();
}
