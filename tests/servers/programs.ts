import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');

/** Where set-up unpacks the programs that the system lacks. */
export const TOOLS = path.join(ROOT, '.tools');

// Debian keeps servers in sbin, which is not on an ordinary user's PATH.
const FOLDERS = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/sbin', path.join(TOOLS, 'bin')];

export function findProgram(...names: string[]) {
  return names.flatMap((name) => FOLDERS.map((folder) => path.join(folder, name))).find(existsSync);
}

export function program(name: string) {
  const found = findProgram(name);
  if (!found) throw new Error(`${name} is not installed. Run: npm run test:setup`);
  return found;
}

const running = new Set<ChildProcess>();
process.on('exit', () => running.forEach((child) => signalGroup(child.pid!, 'SIGKILL')));

/** Starts a program in a process group of its own, so that it ends with all its children, and with this process. */
export function startProgram(file: string, args: string[], options: SpawnOptions = {}) {
  const child = spawn(file, args, { detached: true, stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream?.on('data', (data) => (output = (output + data).slice(-20_000)));
  running.add(child);
  const exited = once(child, 'exit').finally(() => running.delete(child));
  return {
    pid: child.pid!,
    output: () => output,
    isRunning: () => running.has(child),
    async stop(signal: NodeJS.Signals = 'SIGKILL') {
      if (running.has(child)) signalGroup(child.pid!, signal);
      await exited;
    },
  };
}

export type Program = ReturnType<typeof startProgram>;

export function signalGroup(leader: number, signal: NodeJS.Signals) {
  try {
    process.kill(-leader, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
