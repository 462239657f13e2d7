import { constants, existsSync, lstatSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Opening fails where the name is a symbolic link. Windows has no such flag, and the value is then 0. */
export const NO_LINK = constants.O_NOFOLLOW | 0;

/** The record, the control files and the temporary ones. No download may take such a name, or it could forge one. */
export const OWN_NAME = /^\.keepbytes|\.keepbytes$/i;

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '');

/** Undefined where the system refuses. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return undefined;
  }
}

/** Makes a folder and those above it. Node's own `recursive` never returns where a parent takes no folders, as in /proc. */
export function makeFolders(path: string): void {
  const parent = dirname(path);
  if (parent !== path && !existsSync(parent)) makeFolders(parent);
  try {
    mkdirSync(path);
  } catch (error) {
    if (!attempt(() => statSync(path))?.isDirectory()) throw error;
  }
}

/** Goes down from `root` through real folders, never a symbolic link, and stops at the last one that it reaches. */
export function descend(
  root: string,
  names: readonly string[],
  makes = false,
): { folder: string; isReached: boolean } {
  let folder = root;
  for (const name of names) {
    const next = join(folder, name);
    if (makes) attempt(() => mkdirSync(next));
    if (!attempt(() => lstatSync(next, { throwIfNoEntry: false }))?.isDirectory())
      return { folder, isReached: false };
    folder = next;
  }
  return { folder, isReached: true };
}
