import { expect } from '@playwright/test';
import path from 'node:path';
import { ROOT, startProgram } from '../../servers/programs';

/** Runs `keepbytes --browse`, and gives the address that it prints. */
export async function browse(folder: string) {
  const server = startProgram('node', [
    path.join(ROOT, 'dist/server/keepbytes.js'),
    '--no-open',
    '--browse',
    folder,
  ]);
  await expect.poll(server.output, { timeout: 30_000 }).toMatch(/at http:\S+\n/);
  return { url: /http:\S+/.exec(server.output())![0], close: () => server.stop() };
}
