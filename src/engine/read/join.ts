import { joinBytes, type Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';

/** Where a range cannot be read: a chunk that fails its check starts there, or no chunk holds that byte. */
export interface Fault {
  offset: number;
  kind: 'damaged' | 'missing';
}

/** How far the chunks reach from `start` without a gap, and the chunks that do so. */
export function unbroken<Chunk extends Range>(
  chunks: readonly Chunk[],
  start: number,
): { chunks: Chunk[]; end: number } {
  const gap = chunks.findIndex((chunk, index) =>
    index === 0 ? chunk.start > start : chunk.start !== chunks[index - 1]!.end,
  );
  const before = chunks.slice(0, gap < 0 ? undefined : gap);
  return { chunks: before, end: before.at(-1)?.end ?? start };
}

/** The bytes of `range` out of the chunks that hold any of it, or the first fault. */
export async function joinChunks<Chunk extends Range>(
  holding: readonly Chunk[],
  range: Range,
  read: (chunk: Chunk) => Promise<Bytes | undefined>,
): Promise<Bytes | Fault> {
  const { chunks, end } = unbroken(holding, range.start);
  const contents = await Promise.all(chunks.map(read));
  const parts: Bytes[] = [];
  for (const [index, { start }] of chunks.entries()) {
    const bytes = contents[index];
    if (!bytes) return { offset: start, kind: 'damaged' };
    parts.push(bytes.subarray(Math.max(0, range.start - start), range.end - start));
  }
  return end < range.end ? { offset: end, kind: 'missing' } : joinBytes(parts);
}
