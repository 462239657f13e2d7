// Runs the built `keepbytes` command in a folder and a home of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { removeFolder, scratchFolder, sha256 } from '../../servers/files';
import { program, ROOT } from '../../servers/programs';
import { test as base } from './index';

const COMMAND = path.join(ROOT, 'dist/server/keepbytes.js');

interface Call {
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Its output goes to a pseudo-terminal. */
  tty?: boolean;
}

export class Terminal {
  readonly home = scratchFolder('home');
  readonly cwd = path.join(this.home, 'work');
  private readonly children: { kill(signal: NodeJS.Signals): unknown }[] = [];

  constructor() {
    mkdirSync(this.cwd);
  }

  start(args: string[], { env, input, tty }: Call = {}) {
    const line = [process.execPath, COMMAND, ...args];
    const quoted = line.map((word) => `'${word}'`).join(' ');
    const [file, ...rest] = tty
      ? [program('script'), '-qec', `stty cols 100 rows 30; ${quoted}`, '/dev/null']
      : line;
    const child = spawn(file!, rest, {
      cwd: this.cwd,
      env: { HOME: this.home, PATH: process.env.PATH, ...env },
    });
    this.children.push(child);
    if (!tty) child.stdin.end(input);
    const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
      ([[code], stdout, stderr]) => ({
        code: code as number | null,
        stdout,
        stderr,
        /** The lines of `--json`. */
        json: () => stdout.split('\n').flatMap((one) => (one ? JSON.parse(one) : [])),
      }),
    );
    return { ended, kill: (signal: NodeJS.Signals) => (child.kill(signal), ended) };
  }

  run(args: string[], call?: Call) {
    return this.start(args, call).ended;
  }

  /** Paths are from the working folder, so the home is `..`. */
  write(name: string, content: string | Uint8Array) {
    writeFileSync(path.join(this.cwd, name), content);
  }

  read(name: string) {
    return readFileSync(path.join(this.cwd, name), 'utf8');
  }

  /** The SHA-256 of each file but the hidden ones, by its path. */
  hashes(folder = '.') {
    const root = path.join(this.cwd, folder);
    const files = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
      .map((entry) => path.join(entry.parentPath, entry.name));
    return Object.fromEntries(files.map((file) => [path.relative(root, file), sha256(readFileSync(file))]));
  }

  close() {
    for (const child of this.children) child.kill('SIGKILL');
    return removeFolder(this.home);
  }
}

export const test = base.extend<{ terminal: Terminal }>({
  terminal: async ({ own }, use) => use(await own(new Terminal())),
});
