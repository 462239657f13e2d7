import { execSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { builtApp } from '../../servers/app';
import { removeFolder, scratchFolder } from '../../servers/files';
import { ROOT } from '../../servers/programs';

/** Playwright's global set-up: builds the app, unless `KEEPBYTES_APP` names a build to test. */
export default function build() {
  if (!process.env.KEEPBYTES_APP) execSync('npm run build', { cwd: ROOT, stdio: 'pipe' });
  const copy = scratchFolder('app');
  cpSync(builtApp(), copy, { recursive: true });
  process.env.KEEPBYTES_APP = copy;
  return () => removeFolder(copy);
}
