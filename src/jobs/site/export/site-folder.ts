import { parseManifest, type ManifestFile } from '../../../formats/web/site-manifest';
import { compare } from '../../../lib/content';
import { groupBy } from '../../../lib/group-by';
import { ifThere, type Folder } from '../../../storage/folder';
import type { Entry } from '../../entries/entry';
import { isUnedited } from './earlier-export';
import type { SiteExport } from './site-export';

/** The manifest is written whole before each batch. Batches grow, so that all of those cost little more than one. */
const BATCH = { first: 200, growth: 8 };

/**
 * A site's entries for a folder that may hold an earlier export, perhaps from another browser. Links need each file
 * under its own name. The manifest names a file before it is written, so a save may be cut at any point.
 */
export async function* overEarlierExport(
  folder: Folder,
  job: string,
  { entries, manifest, hasMet, unproved }: SiteExport,
  manifestName: string,
  signal?: AbortSignal,
): AsyncGenerator<Entry> {
  const earlier = await recordsIn(folder, manifestName);
  // A reap asks before it drops most of its own files. One that never met most of the folder's, as under a holding
  // page, could not, so each file that it would replace needs the user's word.
  const unmet = earlier.filter(({ url }) => !hasMet(url)).length;
  if (unmet > 1 && unmet > earlier.length / 2) {
    for await (const entry of entries) yield { ...entry, exact: true };
    return yield { ...manifest(manifestName), exact: true };
  }
  const byPath = groupBy(earlier, ({ path }) => path);

  /** As the manifest describes it, or the beginning of the entry, as a copy that was cut short leaves it. */
  async function isExported(entry: Entry, file: Blob): Promise<boolean> {
    for (const record of byPath.get(entry.path) ?? []) if (await isUnedited(file, record)) return true;
    return (await compare(entry, file)) === 'beginning';
  }

  // Only an export writes a file of this name.
  const manifestWith = (records?: ManifestFile[]): Entry => ({
    ...manifest(manifestName, records),
    exact: true,
    alone: true,
    recognizes: async () => true,
  });

  function* announced(batch: Entry[]): Generator<Entry> {
    if (batch.length > 0) yield manifestWith(earlier);
    for (const entry of batch)
      yield unproved.has(entry.path)
        ? { ...entry, exact: true }
        : { ...entry, job, exact: true, recognizes: (file) => isExported(entry, file) };
  }

  const batch: Entry[] = [];
  let size = BATCH.first;
  for await (const entry of entries) {
    signal?.throwIfAborted();
    if (batch.push(entry) < size) continue;
    yield* announced(batch.splice(0));
    size *= BATCH.growth;
  }
  yield* announced(batch);
  yield manifestWith();
}

async function recordsIn(folder: Folder, name: string): Promise<ManifestFile[]> {
  const text = await ifThere(await folder.read(name))?.text();
  try {
    const { files, earlier = [] } = parseManifest(text ?? '', name);
    const idOf = ({ path, sha256, undo, adjustedSha256 }: ManifestFile): string =>
      JSON.stringify([path, sha256, undo, adjustedSha256]);
    return earlier.length === 0
      ? files
      : [...new Map([...files, ...earlier].map((file) => [idOf(file), file])).values()];
  } catch {
    // Without a sound record, no file counts as the export's own.
    return [];
  }
}
