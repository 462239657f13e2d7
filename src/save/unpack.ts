import { unusable } from '../formats/unusable';
import { entriesOf } from '../jobs/entries/entries';
import type { Entries } from '../jobs/entries/entry';
import type { CommandInput } from '../model/command';
import { ARCHIVE_CHANGED } from '../model/jobs/archive';
import type { ArchiveGroup } from '../model/jobs/group';
import { problemOf } from '../model/problem';
import type { StorageReader } from '../storage/storage';

const MOST_NAMED = 5;

/**
 * Has `write` save an archive job's members under `prefix`, and say where they went. A damaged one does not stop the
 * others. Returns what is to be recorded.
 */
export async function unpack(
  storage: StorageReader,
  job: ArchiveGroup,
  prefix: string,
  write: (entries: Entries) => Promise<string>,
): Promise<CommandInput<'archiveSaved'>> {
  const { id, selection } = job;
  const damaged: string[] = [];
  try {
    const { entries } = await entriesOf(storage, job, { prefix, onDamaged: (path) => damaged.push(path) });
    const savedIn = await write(entries);
    if (damaged.length === 0) return { id, selection, savedIn };
    const more = damaged.length > MOST_NAMED ? ` and ${damaged.length - MOST_NAMED} more` : '';
    const names = damaged.sort().slice(0, MOST_NAMED).join(', ') + more;
    const { problem } = unusable(
      `Damaged in the ZIP, and not saved: ${names}. Any other files are in ${savedIn}.`,
    );
    return { id, selection, problem };
  } catch (error) {
    if (problemOf(error) !== ARCHIVE_CHANGED) throw error;
    return { id, selection, problem: ARCHIVE_CHANGED };
  }
}
