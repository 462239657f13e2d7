import { holdsSameBytes, readRange } from '../../engine/read/read';
import { untilWhole, type Waiting } from '../../engine/read/waiting';
import { isFreed, isWhole, type Download } from '../../model/download';
import { ChangedError } from '../../model/read-errors';
import type { StorageReader } from '../../storage/storage';
import type { Entry, RowFile } from './entry';
import { filesIn } from './row-files';

/** A collection's files in the order of the queue. Each gives its bytes once it has passed every check. */
export async function arrivingFiles(
  waiting: Waiting,
  storage: StorageReader,
  group: string,
): Promise<Entry[]> {
  const files = (await filesIn(storage, group)).sort(
    (a, b) => (a.download.rank ?? 0) - (b.download.rank ?? 0),
  );
  if (files.length === 0) throw new ChangedError();
  const written: Download[] = [];
  return files.map((file) => {
    const holds: RowFile[] = [];
    return {
      path: file.path,
      holds,
      async *read() {
        const download = await untilAnyIsWhole(waiting, file.download.key);
        yield* readRange(storage, download);
        holds.push({ ...file, download });
        written.push(download);
        if (written.length === files.length) await expectUnchanged(storage, written);
      },
    };
  });
}

/** None of it has been read yet, so it may start over meanwhile. */
async function untilAnyIsWhole(waiting: Waiting, key: string): Promise<Download> {
  for (;;) {
    const [download] = await waiting.storage.downloads([key]);
    if (!download) throw new ChangedError();
    if (isFreed(download)) throw new Error('It has been saved elsewhere');
    try {
      return await untilWhole(waiting, download);
    } catch (error) {
      if (waiting.signal.aborted || !(error instanceof ChangedError)) throw error;
    }
  }
}

/** Hours may lie between the first file and the last, in which a checksum can be given or a file started over. */
async function expectUnchanged(storage: StorageReader, written: Download[]): Promise<void> {
  const now = await storage.downloads(written.map(({ key }) => key));
  if (
    now.some(
      (download, index) => !download || !isWhole(download) || !holdsSameBytes(download, written[index]!),
    )
  )
    throw new ChangedError();
}
