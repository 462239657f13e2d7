import { blobReader } from '../../engine/read/blobs';
import { readRange } from '../../engine/read/read';
import { storedBytes, type Download } from '../../model/download';
import type { ByteReader } from '../../storage/bytes';
import { idOf, type Entry, type RowFile } from './entry';

/** A download's first `size` bytes. Reading throws a `DamagedError` at a chunk that fails its check. */
export function storedEntry(
  storage: ByteReader,
  download: Download,
  path = download.name,
  size = download.total ?? storedBytes(download),
): Entry & { size: number } {
  const range = { start: 0, end: size };
  return {
    path,
    size,
    id: idOf(download),
    read: () => readRange(storage, download, range),
    stored: blobReader(storage, download, range),
  };
}

/** The whole download, which counts as saved for that row once it is written. */
export function entryOf(storage: ByteReader, file: RowFile): Entry {
  return { ...storedEntry(storage, file.download, file.path), holds: [file] };
}
