import { sameBytes } from '../model/bytes';
import { parseManifest, type ManifestFile } from '../reap/manifest';
import { originalIn } from './earlier-export';
import type { Entry, Watch } from './entry';
import { fileInFolder, saveToFolder } from './folder';
import type { SiteExport } from './site-export';

const AT_ONCE = 8;

/**
 * Links need each file under its own name, so none is given a number. What an earlier export wrote, or began to
 * write, is replaced; any other file in the way only if `agrees`.
 */
export async function saveSiteToFolder(
  root: FileSystemDirectoryHandle,
  site: SiteExport,
  manifestName: string,
  watch: Watch,
  agrees: (paths: string[]) => Promise<boolean>,
): Promise<{ leftAlone: number }> {
  const earlier = await recordsIn(root, manifestName);
  const inTheWay: Entry[] = [];
  let failure: { error: unknown } | undefined;
  const work = async (): Promise<void> => {
    for await (const entry of site.entries) {
      await saveToFolder(root, entry, watch, async (existing) => {
        const record = earlier.get(entry.path);
        const isOurs = (record && (await originalIn(root, record))) || (await beginsWith(entry, existing));
        if (!isOurs) inTheWay.push(entry);
        return Boolean(isOurs);
      });
    }
  };
  await Promise.all(
    Array.from({ length: AT_ONCE }, () => work().catch((error: unknown) => (failure ??= { error }))),
  );
  if (failure) throw failure.error;

  const replaced = inTheWay.length > 0 && (await agrees(inTheWay.map(({ path }) => path))) ? inTheWay : [];
  for (const entry of [...replaced, site.manifest(manifestName)])
    await saveToFolder(root, entry, watch, async () => true);
  return { leftAlone: inTheWay.length - replaced.length };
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

async function beginsWith(entry: Entry, file: File): Promise<boolean> {
  let offset = 0;
  for await (const bytes of entry.read()) {
    const theirs = new Uint8Array(await file.slice(offset, (offset += bytes.length)).arrayBuffer());
    if (!sameBytes(bytes.subarray(0, theirs.length), theirs)) return false;
    if (offset >= file.size) return true;
  }
  return false;
}
