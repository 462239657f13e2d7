import { createHash, type Hash } from 'node:crypto';
import type { CreateHasher } from '../../../engine/ports';
import type { Bytes } from '../../../lib/bytes';

/** Node cannot write a hash's state out, so a saved state is a token that holds for this process only. */
const saved = new WeakMap<Bytes, Hash>();

export const createHasher: CreateHasher = async (algorithm, state) => {
  const hash = state ? saved.get(state)?.copy() : createHash(algorithm);
  if (!hash) throw new Error('That state is not of this process');
  return {
    update: (bytes) => void hash.update(bytes),
    save() {
      const token = new Uint8Array();
      saved.set(token, hash.copy());
      return token;
    },
    digest: () => hash.digest('hex'),
  };
};
