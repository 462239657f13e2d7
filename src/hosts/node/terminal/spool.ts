import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Sites } from '../../../storage/memory/sites';
import { attempt } from '../../../storage/disk/places';
import { temporaryBeside } from '../../../storage/disk/temporary';

/**
 * Keeps a reap's pages in a file in `root`, since a site may be larger than memory. The file has no name, so it goes
 * with the process however that ends. Gives what closes it.
 */
export function spoolPages(sites: Sites, root: string): () => void {
  const path = temporaryBeside(join(root, 'pages'));
  const fd = attempt(() => openSync(path, 'wx+', 0o600));
  if (fd === undefined) return () => undefined;
  attempt(() => unlinkSync(path));
  const inMemory = sites.keep;
  let end = 0;
  sites.keep = (bytes) => {
    const { length } = bytes;
    // The export is what reports a full disk.
    if (attempt(() => writeSync(fd, bytes, 0, length, end)) !== length) return inMemory(bytes);
    end += length;
    return readerOf(fd, end - length, length);
  };
  return () => closeSync(fd);
}

function readerOf(fd: number, start: number, length: number): ReturnType<Sites['keep']> {
  return () => {
    const bytes = new Uint8Array(length);
    return attempt(() => readSync(fd, bytes, 0, length, start)) === length ? bytes : undefined;
  };
}
