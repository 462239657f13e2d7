import { parseManifest, type ManifestFile } from '../formats/site-manifest';
import { isUnedited } from './earlier-export';
import { compare, type Entries, type Entry } from './entry';
import { fileInFolder } from './folder';

/**
 * Links need each file under its own name, so none is given a number. Each may replace what an earlier export
 * wrote, or began to write.
 */
export async function* overEarlierExport(
  root: FileSystemDirectoryHandle,
  entries: Entries,
  manifestName: string,
): AsyncGenerator<Entry> {
  const earlier = await recordsIn(root, manifestName);
  for await (const entry of entries) {
    const record = earlier.get(entry.path);
    yield {
      ...entry,
      replaces: async (existing) =>
        Boolean(record && (await isUnedited(root, record))) ||
        (await compare(entry, existing)) === 'beginning',
    };
  }
}

async function recordsIn(root: FileSystemDirectoryHandle, name: string): Promise<Map<string, ManifestFile>> {
  const text = await (await fileInFolder(root, name))?.text();
  try {
    return new Map(parseManifest(text ?? '', name).files.map((file) => [file.path, file]));
  } catch {
    // Without a sound record, no file counts as the export's own.
    return new Map();
  }
}
