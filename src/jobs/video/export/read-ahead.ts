// A read from storage is mostly waiting, so a video's segments are read before their turn.
import QuickLRU from 'quick-lru';
import type { ReadFile } from '../../../formats/media/segment-bytes';
import { MiB, type Bytes } from '../../../lib/bytes';
import type { Range } from '../../../lib/range';

const AHEAD_BYTES = 8 * MiB;
const MOST_AHEAD = 64;

/** Reads the items that follow the one asked for: many where they are small, and one where they are large. */
export class ReadAhead<Item> {
  private readonly reads = new Map<number, Promise<Bytes>>();
  private largest = 1;

  constructor(
    private readonly items: readonly Item[],
    private readonly load: (item: Item) => Promise<Bytes>,
  ) {}

  async at(index: number): Promise<Bytes> {
    const bytes = await this.start(index);
    this.reads.delete(index);
    this.largest = Math.max(this.largest, bytes.length);
    const count = Math.min(MOST_AHEAD, Math.ceil(AHEAD_BYTES / this.largest), this.items.length - index - 1);
    // A failure is reported when its turn comes.
    for (let ahead = 1; ahead <= count; ahead++) this.start(index + ahead).catch(() => undefined);
    return bytes;
  }

  private start(index: number): Promise<Bytes> {
    const read = this.reads.get(index) ?? this.load(this.items[index] as Item);
    this.reads.set(index, read);
    return read;
  }
}

/** Chunks are read and checked whole, so ranges that follow each other share one long read. */
export function withLongReads(read: ReadFile): ReadFile {
  const latest = new QuickLRU<string, Range & { bytes: Promise<Bytes> }>({ maxSize: 3 });
  return async (url, range) => {
    if (!range) return read(url);
    let long = latest.get(url);
    if (!long || range.start < long.start || range.end > long.end) {
      const wider = { start: range.start, end: Math.max(range.end, range.start + AHEAD_BYTES) };
      latest.set(url, (long = { ...wider, bytes: read(url, wider) }));
    }
    return (await long.bytes).subarray(range.start - long.start, range.end - long.start);
  };
}
