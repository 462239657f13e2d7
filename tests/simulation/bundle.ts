import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'vite';

/** One line of the product, and what stands in its place. */
export interface Mutation {
  file: string;
  remove: string;
  leave: string;
}

export const bundleSimulation = (mutation?: Mutation) =>
  bundle<typeof import('./simulate')>('simulate.ts', mutation);

export const bundleAppSimulation = (mutation?: Mutation) =>
  bundle<typeof import('./app/simulate')>('app/simulate.ts', mutation);

/** A simulation as one module, which runs several times faster than under a test runner's loader. */
async function bundle<Module>(entry: string, mutation?: Mutation): Promise<Module> {
  const outDir = path.resolve('node_modules/.simulation', randomUUID());
  let mutated = false;
  const mutate = (code: string, id: string) => {
    if (!mutation || !id.endsWith(mutation.file) || !code.includes(mutation.remove)) return undefined;
    mutated = true;
    return code.replace(mutation.remove, mutation.leave);
  };
  await build({
    configFile: false,
    logLevel: 'error',
    publicDir: false,
    plugins: [{ name: 'mutate', enforce: 'pre', transform: mutate }],
    build: {
      ssr: path.join(import.meta.dirname, entry),
      outDir,
      rollupOptions: { output: { entryFileNames: 'simulate.mjs', inlineDynamicImports: true } },
    },
  });
  try {
    if (mutation && !mutated) throw new Error(`${mutation.file} no longer holds "${mutation.remove}"`);
    return await import(/* @vite-ignore */ pathToFileURL(path.join(outDir, 'simulate.mjs')).href);
  } finally {
    await rm(outDir, { recursive: true });
  }
}
