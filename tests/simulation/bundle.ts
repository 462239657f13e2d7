import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'vite';

/** One line of the engine, and what stands in its place. */
export interface Mutation {
  file: string;
  remove: string;
  leave: string;
}

/** The simulation as one module, which runs several times faster than under a test runner's loader. */
export async function bundleSimulation(mutation?: Mutation): Promise<typeof import('./simulate')> {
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
      ssr: path.join(import.meta.dirname, 'simulate.ts'),
      outDir,
      rollupOptions: { output: { entryFileNames: 'simulate.mjs' } },
    },
  });
  try {
    if (mutation && !mutated) throw new Error(`${mutation.file} no longer holds "${mutation.remove}"`);
    return await import(/* @vite-ignore */ pathToFileURL(path.join(outDir, 'simulate.mjs')).href);
  } finally {
    await rm(outDir, { recursive: true });
  }
}
