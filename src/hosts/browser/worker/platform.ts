import { createMD5, createSHA1, createSHA256, createSHA512, type IHasher } from 'hash-wasm';
import type { CreateHasher } from '../../../engine/ports';
import type { Bytes } from '../../../lib/bytes';

const HASHERS = { sha512: createSHA512, sha256: createSHA256, sha1: createSHA1, md5: createMD5 };

/** Setting up a hasher takes longer than hashing a small file. */
const SPARE: Partial<Record<keyof typeof HASHERS, IHasher[]>> = {};
const MOST_SPARE = 16;

export const createHasher: CreateHasher = async (algorithm, state) => {
  const spare = (SPARE[algorithm] ??= []);
  const hasher = (spare.pop() ?? (await HASHERS[algorithm]())).init();
  if (state) hasher.load(state);
  return {
    update: (bytes) => void hasher.update(bytes),
    save: () => hasher.save() as Bytes,
    digest() {
      const hex = hasher.digest();
      if (spare.length < MOST_SPARE) spare.push(hasher);
      return hex;
    },
  };
};

/** Chromium names the kind of connection on Android and ChromeOS. Elsewhere, nothing is known. */
export function isOffWifi(): boolean {
  const { connection } = navigator as { connection?: { type?: string } };
  return ['cellular', 'bluetooth', 'wimax', 'none'].includes(connection?.type ?? '');
}
