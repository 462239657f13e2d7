import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { ROOT, startProgram } from '../../servers/programs';
import { expect, MiB, sha256OfFile, test } from './index';

const { version } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));

async function run(cwd: string, command: string, ...args: string[]) {
  return (await promisify(execFile)(command, args, { cwd, maxBuffer: 16 * MiB })).stdout;
}

/** The working tree as a fresh clone would have it: nothing built, nothing installed. */
async function copySources(to: string) {
  const listed = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const name of listed.split('\0').filter((name) => name && existsSync(path.join(ROOT, name))))
    cpSync(path.join(ROOT, name), path.join(to, name));
}

/** It compiles only against real types, and ends only if the library leaves nothing running. */
const USE_OF_LIBRARY = `
import { download, type FileResult } from 'keepbytes';
declare const process: { argv: string[] };
const { signal } = new AbortController();
const [{ state, proof }]: FileResult[] = await download(process.argv[2], { dir: 'library', netrc: false, signal });
// @ts-expect-error
if (state === 'done') throw new Error();
console.log(state, proof);
`;

/** Each makes something that `npm install` takes from a copy of the sources. */
const WAYS = {
  async 'its tarball'(sources: string) {
    symlinkSync(path.join(ROOT, 'node_modules'), path.join(sources, 'node_modules'));
    await run(sources, 'npm', 'pack');
    return path.join(sources, `keepbytes-${version}.tgz`);
  },
  async 'a git URL'(sources: string) {
    await run(sources, 'git', 'init');
    await run(sources, 'git', 'add', '.');
    await run(
      sources,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@localhost',
      'commit',
      '-m',
      'Sources',
    );
    return `git+${pathToFileURL(sources)}`;
  },
};

export function testInstalling(way: keyof typeof WAYS) {
  test(`installed from ${way}, the app, the command and the library do the main job`, async ({
    files,
    nginx,
    openApp,
    own,
  }) => {
    test.slow();
    const [sources, project] = [path.join(files.root, 'sources'), path.join(files.root, 'project')];
    await copySources(sources);
    mkdirSync(project);
    writeFileSync(path.join(project, 'package.json'), '{}');
    await run(
      project,
      'npm',
      'install',
      '--prefer-offline',
      '--no-audit',
      '--no-fund',
      await WAYS[way](sources),
    );

    const command = path.join(project, 'node_modules/.bin/keepbytes');
    expect(await run(project, command, '--version')).toBe(`${version}\n`);
    expect(await run(project, command, '--help')).toContain('--allow-origin');
    const flags = ['--no-open', '--port', '0', '--allow-host', '127.0.0.1'];
    const server = startProgram(command, flags, { cwd: files.root, env: { PATH: process.env.PATH } });
    await own({ close: server.stop });
    const address = /http:\/\/localhost:\d+\//;
    await expect.poll(server.output).toMatch(address);

    const file = await files.random('disk.img', 8 * MiB);
    const app = await openApp(address.exec(server.output())![0]);
    const link = (await nginx({ cors: 'none' })).url(file);
    await app.add(link);
    expect(await app.row(file).save()).toBe(file.sha256);

    await run(project, command, 'get', '--no-netrc', '-d', 'command', link);
    writeFileSync(path.join(project, 'use.mts'), USE_OF_LIBRARY);
    const tsc = path.join(ROOT, 'node_modules/.bin/tsc');
    await run(project, tsc, '--strict', '--module', 'nodenext', '--skipDefaultLibCheck', 'use.mts');
    expect(await run(project, process.execPath, 'use.mjs', link)).toBe('saved consistent\n');
    for (const folder of ['command', 'library'])
      expect(await sha256OfFile(path.join(project, folder, file.name))).toBe(file.sha256);
  });
}
