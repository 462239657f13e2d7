import { createCRC32, type IHasher } from 'hash-wasm';
import { readBlob } from '../model/buffers';
import type { Bytes } from '../model/bytes';
import type { StoredChunk } from './schema';

let crc32: Promise<IHasher> | undefined;

export async function crcOf(bytes: Bytes): Promise<string> {
  return (await (crc32 ??= createCRC32())).init().update(bytes).digest();
}

/** The chunk's bytes, or undefined when its backing file is gone or they are not what was stored. */
export async function checkedBytes(chunk: StoredChunk, into?: Bytes): Promise<Bytes | undefined> {
  const bytes = 'bytes' in chunk ? chunk.bytes : await readBlob(chunk.blob, into).catch(() => undefined);
  return bytes && (await crcOf(bytes)) === chunk.crc ? bytes : undefined;
}
