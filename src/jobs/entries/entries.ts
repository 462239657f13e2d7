import { isWhole } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import type { StorageReader } from '../../storage/storage';
import type { Site } from '../site/export/site';
import type { Entries, EntryOptions } from './entry';
import { filesIn } from './row-files';
import { entryOf } from './stored-file';

/** The files that a job comes to, from what is stored. The code that makes an MP4 or a site is loaded when needed. */
export async function entriesOf(
  storage: StorageReader,
  job: Group,
  options: EntryOptions = {},
): Promise<{ entries: Entries; site?: Site }> {
  const { prefix = '' } = options;
  switch (job.kind) {
    case 'collection': {
      const files = (await filesIn(storage, job.id)).filter(({ download }) => isWhole(download));
      return { entries: files.map((file) => ({ ...entryOf(storage, file), path: prefix + file.path })) };
    }
    case 'archive':
      return { entries: await (await import('../archive/entries')).archiveEntries(storage, job, options) };
    case 'site':
      return (await import('../site/export/entries')).siteEntries(storage, job, options);
    case 'video':
      return { entries: (await import('../video/export/entries')).videoEntries(storage, job, prefix) };
  }
}
