import { checksumLookup } from '../../formats/checksums/checksum-file';
import { fileNameOf } from '../../formats/files/file-name';
import { pathsToMatch } from '../../formats/files/file-place';
import type { Checksum, ChecksumList } from '../../model/checksum';
import { givenPathOf, type Download } from '../../model/download';
import type { StoredDownload } from './stored-download';

/** The checksum files that the user has given. They apply to every download by its name. */
export class ImportedChecksums {
  private readonly lookUps = new WeakMap<ChecksumList, ReturnType<typeof checksumLookup>>();

  /** Oldest first. */
  constructor(private current: readonly ChecksumList[]) {}

  get lists(): readonly ChecksumList[] {
    return this.current;
  }

  replace(lists: readonly ChecksumList[]): void {
    this.current = lists;
  }

  /** The entry of the newest list that names it. */
  entryFor(download: Download): Checksum | undefined {
    // Files that a job found by itself have common names, and the user chose none of them.
    if (download.politeness) return undefined;
    for (const list of this.current.toReversed()) {
      const { name, importedAt } = list;
      if (importedAt <= (download.given.ignoresListsUpTo ?? 0)) break;
      const lookUp = this.lookUps.get(list) ?? checksumLookup(list);
      this.lookUps.set(list, lookUp);
      const entry = lookUp(pathsOf(download));
      if (entry) return { ...entry, list: { name, importedAt } };
    }
    return undefined;
  }
}

/** A link such as `latest.iso` keeps its name, but is listed under the one that it redirects to. */
function pathsOf(download: Download): string[][] {
  const { key, version } = download;
  const own = pathsToMatch({ url: key, path: givenPathOf(download) });
  const addsNothing = version?.place === key && givenPathOf(download) === fileNameOf(key);
  return version?.place && !addsNothing ? [...own, ...pathsToMatch({ url: version.place })] : own;
}

/** To be called when a download's name has become known, and before it can be complete. */
export async function applyImportedChecksum(
  { imported }: { imported: ImportedChecksums },
  stored: StoredDownload,
): Promise<void> {
  const isNew = (download: Download): boolean => {
    const entry = imported.entryFor(download);
    return entry !== undefined && entry.hex !== download.given.importedChecksum?.hex;
  };
  if (!isNew(stored.download)) return;
  await stored.exclusive(({ download, commit }) =>
    commit({ given: { importedChecksum: imported.entryFor(download) } }),
  );
}
