import type { Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { Chunk, ChunkInfo } from '../../storage/bytes';
import type { Store } from '../../storage/storage';

const MOST_EDGES = 256;
/** Two overlaps. */
const EDGE_BYTES = 512;

export type ChunkStore = Pick<Store, 'commit' | 'chunks' | 'readChunk'>;

/** The first and last bytes of the chunks written lately. Overlaps fall there, and would each read a whole chunk. */
export class ChunkEdges {
  private edges: Pick<Chunk, 'start' | 'bytes'>[] = [];

  add({ start, bytes }: Chunk): void {
    if (bytes.length < 4 * EDGE_BYTES) return;
    const first = { start, bytes: bytes.slice(0, EDGE_BYTES) };
    const last = { start: start + bytes.length - EDGE_BYTES, bytes: bytes.slice(-EDGE_BYTES) };
    this.edges = [...this.edges.slice(2 - MOST_EDGES), first, last];
  }

  read({ start, end }: Range): Bytes | undefined {
    const edge = this.edges.findLast((each) => each.start <= start && end <= each.start + EDGE_BYTES);
    return edge?.bytes.subarray(start - edge.start, end - edge.start);
  }

  clear(): void {
    this.edges = [];
  }
}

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
