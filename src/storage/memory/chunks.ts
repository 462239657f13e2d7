import type { Bytes } from '../../lib/bytes';
import type { Download } from '../../model/download';
import type { Batch } from '../batch';
import type { Chunk, ChunkInfo, ChunkOwner } from '../bytes';

/** Where the bytes go while records are in memory. `Place` is what it takes to find a chunk's bytes again. */
export interface ByteKeeper<Place> {
  /** Has its own copy of the bytes once it resolves. */
  write(owner: Download, chunk: Chunk): Promise<Place>;
  /** Bytes that the caller may change. Undefined when they are unreadable or not what was written. It may use `into`. */
  read(chunk: KeptChunk<Place>, into?: Bytes): Promise<Bytes | undefined>;
  /** The download has no chunks any more. */
  discard?(key: string): void;
}

export interface BytesInMemory {
  bytes: Bytes;
  /** Stands for a fault of the disk, in tests. */
  damaged?: boolean;
}

export const IN_MEMORY: ByteKeeper<BytesInMemory> = {
  write: async (_owner, { bytes }) => ({ bytes: new Uint8Array(bytes) }),
  read: async ({ bytes, damaged }) => (damaged ? undefined : bytes.slice()),
};

export type KeptChunk<Place> = ChunkInfo & Place;

/** Which chunks each download has. */
export class ChunkIndex<Place extends object> {
  /** By key and then generation, in order. */
  readonly byKey = new Map<string, Map<number, KeptChunk<Place>[]>>();

  constructor(readonly keeper: ByteKeeper<Place>) {}

  of({ key, generation }: ChunkOwner): readonly KeptChunk<Place>[] {
    return this.byKey.get(key)?.get(generation) ?? [];
  }

  /** Writes the batch's bytes, which do not count until `apply` is given the result. */
  write({ writes = [] }: Batch): Promise<KeptChunk<Place>[][]> {
    const write = async (owner: Download, chunk: Chunk): Promise<KeptChunk<Place>> => {
      const { start, bytes, source } = chunk;
      return { start, end: start + bytes.length, source, ...(await this.keeper.write(owner, chunk)) };
    };
    return Promise.all(
      writes.map(({ download, put = [] }) => Promise.all(put.map((chunk) => write(download, chunk)))),
    );
  }

  apply({ writes = [], remove = [] }: Batch, written: KeptChunk<Place>[][]): void {
    for (const [index, { download, clear, drop = [] }] of writes.entries()) {
      const put = written[index] ?? [];
      if (clear && put.length === 0) this.discard(download.key);
      else if (clear) this.byKey.delete(download.key);
      if (put.length + drop.length === 0) continue;
      const chunks = drop.length
        ? this.of(download).filter(({ start }) => !drop.includes(start))
        : [...this.of(download)];
      for (const chunk of put) {
        const before = chunks.findLastIndex(({ start }) => start < chunk.start);
        chunks.splice(before + 1, chunks[before + 1]?.start === chunk.start ? 1 : 0, chunk);
      }
      this.byKey.set(
        download.key,
        (this.byKey.get(download.key) ?? new Map()).set(download.generation, chunks),
      );
    }
    for (const key of remove) this.discard(key);
  }

  private discard(key: string): void {
    if (this.byKey.delete(key)) this.keeper.discard?.(key);
  }
}
