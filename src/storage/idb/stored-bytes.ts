import { joinBytes, type Bytes } from '../../lib/bytes';
import type { Download } from '../../model/download';
import type { Range } from '../../lib/range';
import { checkedBytes } from './chunk-check';
import { readChunks, type Reader } from './reads';

/** A range of a finished download, checked; or else the chunk that is missing or damaged. */
export async function readBytes(
  database: Reader,
  download: Download,
  range: Range = { start: 0, end: Infinity },
): Promise<Bytes | { key: string; generation: number; offset: number }> {
  const { key, generation, total = 0 } = download;
  const end = Math.min(range.end, total);
  const chunks = await readChunks(database, download, { start: range.start, end });
  const checked = await Promise.all(chunks.map((chunk) => checkedBytes(chunk)));
  const parts: Bytes[] = [];
  let position = range.start;
  for (const [index, { start }] of chunks.entries()) {
    const bytes = checked[index];
    if (start > position) break;
    if (!bytes) return { key: key, generation, offset: start };
    parts.push(bytes.subarray(position - start, end - start));
    position = start + bytes.length;
  }
  return position < end ? { key: key, generation, offset: position } : joinBytes(parts);
}
