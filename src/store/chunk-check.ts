import { createCRC32, type IHasher } from 'hash-wasm';
import type { Bytes } from '../model/bytes';
import type { ChunkRecord } from './schema';

let crc32: Promise<IHasher> | undefined;

export async function crcOf(bytes: Bytes): Promise<string> {
  return (await (crc32 ??= createCRC32())).init().update(bytes).digest();
}

/** The chunk's bytes, or undefined when its backing file is gone or they are not what was stored. */
export async function checkedBytes({ blob, crc }: ChunkRecord): Promise<Bytes | undefined> {
  const buffer = await blob.arrayBuffer().catch(() => undefined);
  const bytes = buffer && new Uint8Array(buffer);
  return bytes && (await crcOf(bytes)) === crc ? bytes : undefined;
}
