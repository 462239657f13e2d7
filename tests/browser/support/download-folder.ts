import { expect } from '@playwright/test';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../servers/files';

/** The partial files that the browser is writing there, by size. */
export function partialSizesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.crdownload'))
    .map((name) => statSync(path.join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
}

/** Waits until the browser is writing one file there, and has some of it. */
export function untilWriting(folder: string) {
  return expect.poll(() => partialSizesIn(folder).map(Boolean)).toEqual([true]);
}

/** The SHA-256 of every file that the browser has finished writing into its download folder, by path. */
export function hashesIn(folder: string) {
  const hashes: Record<string, string> = {};
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || /^\.|\.(crdownload|part)$/.test(entry.name)) continue;
    const file = path.join(entry.parentPath, entry.name);
    try {
      hashes[path.relative(folder, file)] = sha256(readFileSync(file));
    } catch {
      // A download that was cancelled has gone since the listing.
    }
  }
  return hashes;
}

/** Waits until the folder holds these files and no others. */
export function untilOnDisk(folder: string, files: Record<string, { sha256: string }>, timeout = 60_000) {
  const expected = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, file.sha256]));
  return expect.poll(() => hashesIn(folder), { timeout }).toEqual(expected);
}
