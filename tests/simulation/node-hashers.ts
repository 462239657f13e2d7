import { createHash, type Hash } from 'node:crypto';
import type { CreateHasher } from '../../src/engine/ports';

/** Node's hashes can be copied but not serialised, so a saved state is the number of a copy. */
export function nodeHashers(onHashed?: (length: number) => void): CreateHasher {
  const states: Hash[] = [];
  return async (algorithm, state) => {
    const hash = state ? states[new Uint32Array(state.buffer)[0]!]!.copy() : createHash(algorithm);
    return {
      update: (bytes) => void (onHashed?.(bytes.length), hash.update(bytes)),
      save: () => new Uint8Array(Uint32Array.of(states.push(hash.copy()) - 1).buffer),
      digest: () => hash.digest('hex'),
    };
  };
}
