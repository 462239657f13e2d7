import { execSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { serveStatic } from './app';
import { ROOT, TOOLS } from './programs';

/** The released commits, by the version of the database that each stores. */
export const RELEASES = { 1: '5829442', 2: 'f929ac2' } as const;
const LATEST = RELEASES[2];

export function hasHistory() {
  return Object.values(RELEASES).every(
    (commit) => spawnSync('git', ['cat-file', '-e', commit], { cwd: ROOT }).status === 0,
  );
}

/** The folder of a release, which is checked out and built on first use. Pass it to `serveKeepbytes`. */
export function releasedBuild(commit: string = LATEST) {
  const folder = path.join(TOOLS, `keepbytes-${commit}`);
  const isBuilt = () => existsSync(path.join(folder, 'dist/server/keepbytes.js'));
  if (isBuilt()) return folder;
  // Two test workers may get here at once, so each builds in a folder of its own.
  mkdirSync(TOOLS, { recursive: true });
  const own = mkdtempSync(`${folder}-`);
  try {
    execSync(`git archive ${commit} | tar -x -C "${own}"`, { cwd: ROOT });
    execSync('npm ci --ignore-scripts --no-audit --no-fund && npm run build', { cwd: own, stdio: 'pipe' });
    if (!isBuilt()) {
      rmSync(folder, { recursive: true, force: true });
      renameSync(own, folder);
    }
  } finally {
    rmSync(own, { recursive: true, force: true });
  }
  return folder;
}

export function releasedApp() {
  return serveStatic(path.join(releasedBuild(), 'dist/app'));
}
