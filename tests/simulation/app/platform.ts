import { createHash } from 'node:crypto';
import { configure } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { createSHA256 } from 'hash-wasm';

// A page that crashes while it writes a ZIP never gives its turn back, and all pages here share one process.
configure({ maxWorkers: 1_000_000 });

/**
 * The platform hashes and compiles on other threads, and answers when they happen to be done. Here it answers at
 * once, so that only the seed decides the order of events. Returns what undoes it.
 */
export async function answerAtOnce(): Promise<() => void> {
  const originals: (() => void)[] = [];
  const replace = <T extends object>(owner: T, name: keyof T, value: unknown): void => {
    const original = owner[name];
    originals.push(() => Object.assign(owner, { [name]: original }));
    Object.assign(owner, { [name]: value });
  };
  replace(crypto.subtle, 'digest', async (algorithm: string, bytes: Uint8Array) => {
    return new Uint8Array(createHash(algorithm.replace('-', '')).update(bytes).digest()).buffer;
  });
  replace(WebAssembly, 'compile', async (bytes: BufferSource) => new WebAssembly.Module(bytes));
  replace(WebAssembly, 'instantiate', async (module: WebAssembly.Module, imports?: WebAssembly.Imports) => {
    return new WebAssembly.Instance(module, imports);
  });
  // The first hasher takes more steps to make than later ones.
  await createSHA256();
  return () => originals.forEach((restore) => restore());
}
