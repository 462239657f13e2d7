import type { Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { Resource } from '../../model/jobs/playlist';

export const KEY_BYTES = 16;

/** Reads a stored file by its key. It gives less where the file ends within the range. */
export type ReadFile = (url: string, range?: Range) => Promise<Bytes>;

/** A resource's bytes, decrypted. Undefined where they are not what this key encrypted, or not all of it. */
export async function bytesOf({ url, range, key }: Resource, read: ReadFile): Promise<Bytes | undefined> {
  const bytes = await read(url, range);
  if (range && bytes.length < range.end - range.start) return undefined;
  if (!key) return bytes;
  // A line feed often follows the key.
  const secret = await read(key.url, { start: 0, end: KEY_BYTES });
  const iv = Uint8Array.from(key.iv.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  return crypto.subtle
    .importKey('raw', secret, 'AES-CBC', false, ['decrypt'])
    .then((imported) => crypto.subtle.decrypt({ name: 'AES-CBC', iv }, imported, bytes))
    .then(
      (plain) => new Uint8Array(plain),
      () => undefined,
    );
}
