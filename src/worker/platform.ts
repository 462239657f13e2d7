import { createMD5, createSHA1, createSHA256, createSHA512 } from 'hash-wasm';
import type { Clock, CreateHasher } from '../engine/ports';
import type { Bytes } from '../model/bytes';

export const clock: Clock = {
  now: () => performance.timeOrigin + performance.now(),
  date: () => Date.now(),
  random: () => Math.random(),
  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};

const HASHERS = { sha512: createSHA512, sha256: createSHA256, sha1: createSHA1, md5: createMD5 };

export const createHasher: CreateHasher = async (algorithm, state) => {
  const hasher = (await HASHERS[algorithm]()).init();
  if (state) hasher.load(state);
  return {
    update: (bytes) => void hasher.update(bytes),
    save: () => hasher.save() as Bytes,
    digest: () => hasher.digest(),
  };
};
