import { createCipheriv, createHash } from 'node:crypto';
import { createReadStream, mkdtempSync } from 'node:fs';
import { mkdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { MiB } from '../../src/lib/bytes';

export { GiB, KiB, MiB } from '../../src/lib/bytes';

export interface TestFile {
  /** Its path below the folder that is served. */
  name: string;
  path: string;
  size: number;
  sha256: string;
}

export function sha256(bytes: Uint8Array | string) {
  return createHash('sha256').update(bytes).digest('hex');
}

export async function sha256OfFile(file: string) {
  const hash = createHash('sha256');
  for await (const block of createReadStream(file, { highWaterMark: 4 * MiB })) hash.update(block);
  return hash.digest('hex');
}

export async function describeFile(file: string, name = path.basename(file)): Promise<TestFile> {
  return { name, path: file, size: (await stat(file)).size, sha256: await sha256OfFile(file) };
}

/** A cipher's key stream is random-looking, repeatable, and made at the speed of memory. */
function* seededBlocks(size: number, seed: string | number) {
  const cipher = createCipheriv('aes-256-ctr', Buffer.from(sha256(String(seed)), 'hex'), Buffer.alloc(16));
  const zeros = Buffer.alloc(Math.min(size, 4 * MiB));
  for (let left = size; left > 0; left -= zeros.length) yield cipher.update(zeros.subarray(0, left));
}

export function seededBytes(size: number, seed: string | number = 1) {
  return Buffer.concat([...seededBlocks(size, seed)]);
}

export function scratchFolder(purpose: string) {
  return mkdtempSync(path.join(tmpdir(), `keepbytes-${purpose}-`));
}

export function removeFolder(folder: string) {
  return rm(folder, { recursive: true, force: true, maxRetries: 10 });
}

/** A temporary folder of files to serve. */
export class Files {
  readonly root = scratchFolder('files');
  private written = 0;

  /** Writing a name again, with another seed, makes a newer version of the file. */
  random(name: string, size: number, seed: string | number = name) {
    return this.write(name, seededBlocks(size, seed));
  }

  async write(name: string, content: string | Uint8Array | Iterable<Uint8Array>) {
    const file = path.join(this.root, name);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, content);
    // nginx makes its ETag from the date in whole seconds, and a date of "now" is no validator.
    const modified = new Date(Date.UTC(2024, 0, 1, 0, ++this.written));
    await utimes(file, modified, modified);
    return describeFile(file, name);
  }

  close() {
    return removeFolder(this.root);
  }
}
