import { manifestName } from '../../../formats/web/site-manifest';
import type { StorageReader } from '../../../storage/storage';
import type { Entry, EntryOptions } from '../../entries/entry';
import { readSite, type Site } from './site';
import { exportOf } from './site-export';
import { overEarlierExport } from './site-folder';

/** A site's files, and its manifest. */
export async function siteEntries(
  storage: StorageReader,
  { id, name }: { id: string; name: string },
  { adjust = true, rereads, folder, signal }: EntryOptions,
): Promise<{ entries: AsyncGenerator<Entry>; site: Site }> {
  const site = await readSite(storage, id);
  const exported = exportOf(storage, site, adjust, rereads);
  async function* all(): AsyncGenerator<Entry> {
    yield* exported.entries;
    yield exported.manifest(manifestName(name));
  }
  return {
    site,
    entries: folder ? overEarlierExport(folder, id, exported, manifestName(name), signal) : all(),
  };
}
