import { createCRC32, createXXHash64, type IHasher } from 'hash-wasm';
import { readBlob } from '../../lib/buffers';
import type { Bytes } from '../../lib/bytes';
import type { ChunkCheck, StoredChunk } from './schema';

let xxh64: Promise<IHasher> | undefined;
let crc32: Promise<IHasher> | undefined;

export async function xxh64Of(bytes: Bytes): Promise<string> {
  return (await (xxh64 ??= createXXHash64())).init().update(bytes).digest();
}

export async function passes(check: ChunkCheck, bytes: Bytes): Promise<boolean> {
  if ('xxh64' in check) return (await xxh64Of(bytes)) === check.xxh64;
  return (await (crc32 ??= createCRC32())).init().update(bytes).digest() === check.crc;
}

/** The chunk's bytes, or undefined when its backing file is gone or they are not what was stored. */
export async function checkedBytes(chunk: StoredChunk, into?: Bytes): Promise<Bytes | undefined> {
  const bytes = 'bytes' in chunk ? chunk.bytes : await readBlob(chunk.blob, into).catch(() => undefined);
  return bytes && (await passes(chunk, bytes)) ? bytes : undefined;
}
