// Prints the results in docs/reference/relay.md: what wget makes of the hosts that tests/browser/odd-hosts.spec.ts gives KeepBytes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, KiB, seededBytes, test } from '../browser/support';
import { removeFolder, scratchFolder } from '../servers/files';
import { ODD_HOSTS } from '../servers/odd-hosts';
import { program } from '../servers/programs';
import { joined, startWire } from '../servers/wire';

test('the odd hosts against wget', async ({ own }) => {
  const file = Buffer.from(seededBytes(100 * KiB));
  const results: Record<string, string> = {};
  for (const { name, serve, named: [link, saved] = ['a.bin'] } of ODD_HOSTS) {
    const cwd = scratchFolder('wget');
    const url = `${(await own(startWire(serve(file)))).origin}/${link}`;
    const args = ['--no-config', '--content-disposition', '--tries=1', '--timeout=5', url];
    const [code] = await once(
      spawn(program('wget'), args, { cwd, env: { LANG: 'C.UTF-8' }, stdio: 'ignore' }),
      'exit',
    );
    // The name that wget chooses need not be UTF-8.
    const [got = ''] = readdirSync(cwd, 'buffer');
    if (code !== 0) results[name] = 'error';
    else if (!readFileSync(joined(`${cwd}/`, got)).equals(file)) results[name] = 'wrong';
    else results[name] = !saved || String(got) === saved ? 'right' : 'another name';
    await removeFolder(cwd);
  }
  console.table(results);
  expect(results['the link works once']).toBe('right');
});
