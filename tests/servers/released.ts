import { execSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { serveStatic } from './app';
import { ROOT, TOOLS } from './programs';

const RELEASED = '5829442';

export function hasHistory() {
  return spawnSync('git', ['cat-file', '-e', RELEASED], { cwd: ROOT }).status === 0;
}

/** The folder of the last release, which is checked out and built on first use. Pass it to `serveKeepbytes`. */
export function releasedBuild() {
  const folder = path.join(TOOLS, `keepbytes-${RELEASED}`);
  if (existsSync(path.join(folder, 'dist/server/keepbytes.js'))) return folder;
  mkdirSync(folder, { recursive: true });
  execSync(`git archive ${RELEASED} | tar -x -C "${folder}"`, { cwd: ROOT });
  execSync('npm ci --ignore-scripts --no-audit --no-fund && npm run build', { cwd: folder, stdio: 'pipe' });
  return folder;
}

export function releasedApp() {
  return serveStatic(path.join(releasedBuild(), 'dist/app'));
}
