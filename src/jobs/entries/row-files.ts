import { pathOf, type Download } from '../../model/download';
import type { Group, Member } from '../../model/jobs/group';
import type { StorageReader } from '../../storage/storage';
import type { RowFile } from './entry';
import { DistinctPaths } from '../../formats/files/paths';

/** Each download's safe and distinct paths inside its group. The same members always get the same paths. */
export function pathsOf(members: readonly Pick<Member, 'key' | 'path'>[]): Map<string, string[]> {
  const distinct = new DistinctPaths();
  const paths = new Map<string, string[]>();
  for (const { key, path } of members.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path)))
    paths.set(key, [...(paths.get(key) ?? []), distinct.claim(path)]);
  return paths;
}

export async function filesIn(storage: StorageReader, group: string): Promise<RowFile[]> {
  const members = await storage.members(group);
  // One download may stand under many paths, and its record then names them all.
  const stored = await storage.downloads([...new Set(members.map(({ key }) => key))]);
  const downloads = new Map(stored.map((download) => [download?.key, download]));
  return members.flatMap(({ key, path }) => {
    const download = downloads.get(key);
    return download ? { download, path, group } : [];
  });
}

export function ownFile(download: Download): RowFile {
  return { download, path: pathOf(download) };
}

/** Under its own path, and any others that its link was listed with. */
export function ownFiles(download: Download): RowFile[] {
  return [ownFile(download), ...(download.given.copies ?? []).map((path) => ({ download, path }))];
}

/** Working out a collection's paths reads all its members, so this keeps them for all its files. */
export class RowPaths {
  private readonly known = new Map<string, { stamp: string; paths: Promise<Map<string, string[]>> }>();

  constructor(private readonly storage: StorageReader) {}

  /** Every path under which its own row and these jobs list the download. Only a collection is saved file by file. */
  async filesOf(download: Download, jobs: readonly Group[]): Promise<RowFile[]> {
    const files = download.listed ? ownFiles(download) : [];
    for (const job of jobs.filter(({ kind }) => kind === 'collection'))
      for (const path of (await this.pathsIn(job)).get(download.key) ?? [])
        files.push({ download, path, group: job.id });
    return files;
  }

  private pathsIn({ id, addedAt, listedAt, tally }: Group): Promise<Map<string, string[]>> {
    const stamp = `${addedAt} ${listedAt} ${tally.files}`;
    const known = this.known.get(id);
    if (known?.stamp === stamp) return known.paths;
    const paths = this.storage.members(id).then(pathsOf);
    this.known.set(id, { stamp, paths });
    paths.catch(() => this.known.delete(id));
    return paths;
  }
}
