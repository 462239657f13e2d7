import { closeSync, futimesSync, openSync, renameSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { isRunning } from './owner';
import { attempt } from './places';

const PREFIX = `.keepbytes-${crc32(hostname()).toString(36)}-`;

/** Gives a file its name only once `fill` has written all of it. */
export async function writeWhole(
  path: string,
  fill: (fd: number) => Promise<void> | void,
  modified?: Date,
  executable = false,
): Promise<void> {
  const temporary = temporaryBeside(path);
  const fd = openSync(temporary, 'wx', executable ? 0o777 : 0o666);
  try {
    try {
      await fill(fd);
      if (modified) attempt(() => futimesSync(fd, modified, modified));
    } finally {
      closeSync(fd);
    }
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

export function temporaryBeside(path: string): string {
  return join(dirname(path), `${PREFIX}${process.pid}-${Math.random().toString(36).slice(2)}`);
}

/** Whether it is the temporary file of a run that was killed. */
export function isLeftover(name: string): boolean {
  return name.startsWith(PREFIX) && !isRunning(parseInt(name.slice(PREFIX.length)));
}
