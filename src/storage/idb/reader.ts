import type { ByteReader } from '../bytes';
import type { StorageReader } from '../storage';
import { releaseChunkBlobsSoon } from './chunk-blob';
import { Database } from './database';
import { recordsIn } from './records';
import { sitesIn } from './site-reader';

/** A page's view of IndexedDB. Not for a worker: the code that checks bytes loads when it is first needed. */
export function openReader(onOutdated: () => void): StorageReader {
  const database = new Database(onOutdated);
  let loaded: ByteReader | undefined;
  const bytes = async (): Promise<ByteReader> => (loaded ??= (await import('./chunks')).bytesIn(database));
  return {
    ...recordsIn(database),
    chunks: async (...args) => (await bytes()).chunks(...args),
    readChunk: async (...args) => (await bytes()).readChunk(...args),
    openChunks: async (...args) => (await bytes()).openChunks(...args),
    hasBlobs: true,
    releaseChunks: releaseChunkBlobsSoon,
    sites: sitesIn(database),
  };
}
