import { parseManifest, type ManifestFile } from '../../../formats/web/site-manifest';
import { groupBy } from '../../../lib/group-by';
import { isUnedited } from './earlier-export';
import { compare, UNWATCHED, type Entry } from '../../../save/entry';
import { fileInFolder, folderDestination } from '../../../save/folder';
import type { SiteExport } from './site-export';

/** The manifest is written whole before each batch. Batches grow, so that all of those cost little more than one. */
const BATCH = { first: 200, growth: 8 };

/**
 * Links need each file under its own name, so none is given a number. Each may replace what an earlier export
 * wrote, or began to write. The manifest names a file before it is written, so a save may be cut at any point.
 */
export async function* overEarlierExport(
  root: FileSystemDirectoryHandle,
  { entries, manifest }: SiteExport,
  manifestName: string,
  signal: AbortSignal,
): AsyncGenerator<Entry> {
  const earlier = await recordsIn(root, manifestName);
  const byPath = groupBy(earlier, ({ path }) => path);

  async function isOurs(entry: Entry, existing: File): Promise<boolean> {
    for (const record of byPath.get(entry.path) ?? []) if (await isUnedited(root, record)) return true;
    return (await compare(entry, existing)) === 'beginning';
  }

  async function* announced(batch: Entry[]): AsyncGenerator<Entry> {
    const interim = { ...manifest(manifestName, earlier), replaces: async () => true };
    if (batch.length > 0) await folderDestination(root).write(interim, UNWATCHED);
    for (const entry of batch) yield { ...entry, replaces: (existing) => isOurs(entry, existing) };
  }

  const batch: Entry[] = [];
  let size = BATCH.first;
  for await (const entry of entries) {
    signal.throwIfAborted();
    if (batch.push(entry) < size) continue;
    yield* announced(batch.splice(0));
    size *= BATCH.growth;
  }
  yield* announced(batch);
}

async function recordsIn(root: FileSystemDirectoryHandle, name: string): Promise<ManifestFile[]> {
  const text = await (await fileInFolder(root, name))?.text();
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
