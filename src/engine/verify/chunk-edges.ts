import type { Bytes } from '../../model/bytes';
import type { Range } from '../../model/range';
import type { Chunk } from '../ports';

const MOST_EDGES = 256;

/** The first and last bytes of the chunks written lately. Overlaps fall there, and would each read a whole chunk. */
export class ChunkEdges {
  private edges: Pick<Chunk, 'start' | 'bytes'>[] = [];

  constructor(private readonly size: number) {}

  add({ start, bytes }: Chunk): void {
    const { size } = this;
    if (bytes.length < 4 * size) return;
    const first = { start, bytes: bytes.slice(0, size) };
    const last = { start: start + bytes.length - size, bytes: bytes.slice(-size) };
    this.edges = [...this.edges.slice(2 - MOST_EDGES), first, last];
  }

  read({ start, end }: Range): Bytes | undefined {
    const edge = this.edges.findLast((each) => each.start <= start && end <= each.start + this.size);
    return edge?.bytes.subarray(start - edge.start, end - edge.start);
  }

  clear(): void {
    this.edges = [];
  }
}
