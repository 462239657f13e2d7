import type { Bytes } from '../model/bytes';
import { storedBytes, type Download } from '../model/download';
import { checkedBytes } from '../store/chunk-check';
import type { Database } from '../store/database';
import { readChunks } from '../store/reads';
import { DamagedError } from './damaged-error';
import type { Entry, Watch } from './entry';

/** How many chunks are read and checked while an earlier one is written. */
const READ_AHEAD = 2;

/** A download's first `size` bytes. Reading throws a `DamagedError` at a chunk that fails its check. */
export function storedEntry(
  database: Database,
  download: Download,
  path = download.name,
  size = lengthOf(download),
): Entry {
  return {
    path,
    size,
    async *read() {
      for await (const { bytes } of checkedChunks(database, download, size)) yield bytes;
    },
  };
}

/** The same bytes as one Blob that refers to the stored chunks, and so takes no memory. */
export async function storedBlob(
  database: Database,
  download: Download,
  watch: Watch,
  size = lengthOf(download),
): Promise<Blob> {
  const parts: Blob[] = [];
  for await (const { blob } of checkedChunks(database, download, size)) {
    watch.signal.throwIfAborted();
    parts.push(blob);
    watch.advance(blob.size);
  }
  return new Blob(parts);
}

function lengthOf(download: Download): number {
  return download.total ?? storedBytes(download);
}

async function* checkedChunks(
  database: Database,
  download: Download,
  size: number,
): AsyncGenerator<{ bytes: Bytes; blob: Blob }> {
  const { url, generation } = download;
  const chunks = await readChunks(database, download, { start: 0, end: size });
  const checks = chunks.slice(0, READ_AHEAD).map(checkedBytes);
  let offset = 0;
  for (const [index, { start, blob }] of chunks.entries()) {
    const bytes = await checks.shift();
    if (!bytes || start !== offset) break;
    const ahead = chunks[index + READ_AHEAD];
    if (ahead) checks.push(checkedBytes(ahead));
    const length = Math.min(bytes.length, size - offset);
    offset += length;
    yield { bytes: bytes.subarray(0, length), blob: length < blob.size ? blob.slice(0, length) : blob };
  }
  if (offset < size) throw new DamagedError({ url, generation, offset });
}
