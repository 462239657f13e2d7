import { createMD5, createSHA1, createSHA256, createSHA512 } from 'hash-wasm';
import { blobContent } from '../../lib/content';
import type { Checksum } from '../../model/checksum';

const HASHERS = {
  sha512: createSHA512,
  sha256: createSHA256,
  sha1: createSHA1,
  'git-sha1': createSHA1,
  md5: createMD5,
};

export async function hasChecksum(
  file: Blob,
  { algorithm, hex }: Pick<Checksum, 'algorithm' | 'hex'>,
): Promise<boolean> {
  const hasher = await HASHERS[algorithm]();
  if (algorithm === 'git-sha1') hasher.update(`blob ${file.size}\0`);
  for await (const bytes of blobContent(file).read()) hasher.update(bytes);
  return hasher.digest() === hex;
}
