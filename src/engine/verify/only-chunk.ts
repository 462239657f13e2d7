import type { ChunkInfo } from '../ports';
import type { ChunkStore } from './stored-download';

/**
 * One download's store, which lists its chunks from memory while the one that it has just written is all there is.
 * The hash and the check of the end list them three times, which is much of a small file's cost.
 */
export function rememberingOnlyChunk(store: ChunkStore): ChunkStore {
  let only: ChunkInfo | undefined;
  return {
    async commit(batch) {
      const [{ download, put = [], drop = [], clear } = {}] = batch.writes ?? [];
      if (put.length || drop.length || clear) only = undefined;
      await store.commit(batch);
      const [chunk] = put;
      if (chunk?.start === 0 && download?.stored.at(-1)?.end === chunk.bytes.length)
        only = { start: 0, end: chunk.bytes.length, source: chunk.source };
    },
    async chunks(download, range) {
      if (!only) return store.chunks(download, range);
      return range.start < Math.min(only.end, range.end) ? [only] : [];
    },
    readChunk: (download, start, into) => store.readChunk(download, start, into),
  };
}
