import { readRange } from '../../engine/read/read';
import { readWaiting, untilWhole, type Waiting } from '../../engine/read/waiting';
import { KiB } from '../../lib/bytes';
import { storedBytes } from '../../model/download';
import { ChangedError } from '../../model/read-errors';
import { idOf, type Entry, type RowFile } from './entry';

/** A destination that has every byte it was promised may take the file for complete. */
const HELD_BACK = 64 * KiB;

/** A download that is still arriving. Its last bytes, and its end, come only once every check has passed. */
export function arrivingEntry(waiting: Waiting, file: RowFile): Entry {
  const { download } = file;
  return {
    path: file.path,
    size: download.total,
    id: idOf(download),
    holds: [file],
    async *read() {
      let offset = 0;
      const early = { start: 0, end: (download.total ?? Infinity) - HELD_BACK };
      for await (const bytes of readWaiting(waiting, download, early)) {
        offset += bytes.length;
        yield bytes;
      }
      const whole = await untilWhole(waiting, download);
      const end = whole.total ?? storedBytes(whole);
      if (offset > end) throw new ChangedError();
      yield* readRange(waiting.storage, whole, { start: offset, end });
    },
  };
}
