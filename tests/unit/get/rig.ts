import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { download, type DownloadOptions, type Links } from '../../../src/hosts/node/download/download';
import { Files, removeFolder, scratchFolder, sha256 } from '../../servers/files';
import { Nginx, type NginxOptions } from '../../servers/nginx';

export function own<Thing extends { close(): unknown }>(thing: Thing): Thing {
  onTestFinished(async () => void (await thing.close()));
  return thing;
}

/** An empty folder, and calls of the library on it. */
export function target() {
  const dir = scratchFolder('get');
  own({ close: () => removeFolder(dir) });
  const notes: string[] = [];
  const get = (links: Links, options?: DownloadOptions) =>
    download(links, { dir, env: {}, onNote: (note) => notes.push(note), ...options });
  /** Every file but the folder's record. */
  const names = () =>
    readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.name !== '.keepbytes')
      .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
      .sort();
  return {
    dir,
    notes,
    get,
    names,
    at: (name: string) => join(dir, name),
    hashes: () => Object.fromEntries(names().map((name) => [name, sha256(readFileSync(join(dir, name)))])),
    /** Aborts once so many bytes are stored. */
    async interrupt(links: Links, bytes: number, options?: DownloadOptions) {
      const stop = new AbortController();
      const onProgress: DownloadOptions['onProgress'] = ({ files }) =>
        files.some(({ stored }) => stored >= bytes) && stop.abort('stopped');
      const outcome = await get(links, { ...options, signal: stop.signal, onProgress }).catch(
        (reason) => reason,
      );
      if (outcome !== 'stopped') throw new Error(`It was not interrupted: ${JSON.stringify(outcome)}`);
    },
  };
}

export async function served(options?: Partial<NginxOptions>) {
  const files = own(new Files());
  return { files, server: own(await Nginx.start({ root: files.root, cors: 'none', ...options })) };
}
