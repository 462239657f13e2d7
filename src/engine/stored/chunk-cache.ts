import { KiB, type Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { Chunk, ChunkInfo } from '../../storage/bytes';
import type { Store } from '../../storage/storage';

const MOST_EDGES = 256;
/** Two overlaps. */
const EDGE_BYTES = 512;
const LARGEST_KEPT = 60 * KiB;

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

/** The stores whose last chunk to be read came back whole. */
const working = new WeakSet<ChunkStore>();

/**
 * One download's store, which lists its chunks from memory while the one that it has just written is all there is.
 * The hash and the check of the end list them three times, which is much of a small file's cost. For the same reason
 * a small chunk's first reading, which is the hash's, comes from memory once the store is known to work.
 */
export function rememberingOnlyChunk(store: ChunkStore): ChunkStore {
  let only: ChunkInfo | undefined;
  let unread: Bytes | undefined;
  return {
    async commit(batch) {
      const [{ download, put = [], drop = [], clear } = {}] = batch.writes ?? [];
      if (put.length || drop.length || clear) only = unread = undefined;
      await store.commit(batch);
      const [chunk] = put;
      if (chunk?.start !== 0 || download?.stored.at(-1)?.end !== chunk.bytes.length) return;
      only = { start: 0, end: chunk.bytes.length, source: chunk.source };
      if (only.end === download.total && only.end <= LARGEST_KEPT) unread = chunk.bytes.slice();
    },
    async chunks(download, range) {
      if (!only) return store.chunks(download, range);
      return range.start < Math.min(only.end, range.end) ? [only] : [];
    },
    async readChunk(download, start, into) {
      const kept = start === 0 ? unread : undefined;
      unread = undefined;
      if (kept && working.has(store)) return kept;
      const bytes = await store.readChunk(download, start, into);
      working[bytes ? 'add' : 'delete'](store);
      return bytes;
    },
  };
}
