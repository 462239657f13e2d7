import { execSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { builtApp, builtExtension } from '../../servers/app';
import { removeFolder, scratchFolder } from '../../servers/files';
import { ROOT } from '../../servers/programs';

/** Playwright's global set-up: builds the app, unless `KEEPBYTES_APP` names a build to test. */
export default function build() {
  if (!process.env.KEEPBYTES_APP) execSync('npm run build', { cwd: ROOT, stdio: 'pipe' });
  const copy = scratchFolder('build');
  cpSync(builtApp(), (process.env.KEEPBYTES_APP = path.join(copy, 'app')), { recursive: true });
  cpSync(builtExtension(), (process.env.KEEPBYTES_EXTENSION = path.join(copy, 'extension')), {
    recursive: true,
  });
  return () => removeFolder(copy);
}
