// What runs on a fresh clone, before any package is there.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { removeFolder, scratchFolder } from '../servers/files';

test.each([
  ['18.20.4', 1],
  ['20.18.3', 1],
  ['20.19.0', 0],
  ['21.7.3', 1],
  ['22.11.0', 1],
  ['22.12.0', 0],
  ['24.0.0', 0],
])('on Node %s the check ends with %i', (version, expected) => {
  const script = `Object.defineProperty(process.versions, 'node', { value: '${version}' }); import('./scripts/check-node.js')`;
  const { status, stderr } = spawnSync(process.execPath, ['-e', script], { encoding: 'utf8' });
  expect([status, stderr.includes(`This is Node ${version}`)]).toEqual([expected, expected === 1]);
});

/** Like the real one, this micromamba refuses a folder that is there and is no environment. */
const STAND_INS = {
  'apt-get': '',
  npm: '[ "$1" = install ] && /bin/mkdir -p .tools/vitepress; exit 0',
  micromamba: '[ -d "$5" ] && [ ! -d "$5/conda-meta" ] && exit 1; /bin/mkdir -p "$5/bin"; : > "$5/bin/weed"',
};

test('the set-up for the long tests puts VitePress and SeaweedFS in one folder', () => {
  const root = scratchFolder('clone');
  onTestFinished(() => removeFolder(root));
  for (const file of ['package.json', 'tests/setup.js', 'scripts/check-node.js'])
    cpSync(file, path.join(root, file));
  const bin = path.join(root, 'bin');
  mkdirSync(bin);
  // Every program that it names counts as installed.
  const named = readFileSync('tests/setup.js', 'utf8')
    .match(/(?<=')\w[\w-]*(?=')/g)!
    .filter((name) => name !== 'weed');
  for (const [name, script] of Object.entries({
    ...Object.fromEntries(named.map((name) => [name, ''])),
    ...STAND_INS,
  }))
    writeFileSync(path.join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { status, stderr } = spawnSync(process.execPath, ['tests/setup.js', '--peers'], {
    cwd: root,
    env: { PATH: bin },
  });
  expect(status, String(stderr)).toBe(0);
  for (const made of ['vitepress', 'bin/weed'])
    expect(existsSync(path.join(root, '.tools', made))).toBe(true);
});
