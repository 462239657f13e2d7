import { createSHA256 } from 'hash-wasm';
import { kindOfType } from '../formats/page-links';
import { joinBytes, type Bytes } from '../model/bytes';
import { isSigned, unsignedOf } from '../model/link';
import { MAX_PAGE_BYTES } from '../model/reap';
import { linkEdits } from '../reap/adjust-links';
import { applyEdits } from '../reap/byte-edits';
import type { Manifest, ManifestFile } from '../reap/manifest';
import type { Database } from '../store/database';
import { blobEntry, type Entry } from './entry';
import type { Site, StoredSiteFile } from './site';
import { storedEntry } from './stored-file';

export { manifestName } from '../reap/manifest';

/** How many files are read and adjusted while an earlier one is written. */
const READ_AHEAD = 8;

export interface SiteExport {
  entries: AsyncGenerator<Entry>;
  /** Once `entries` has ended. */
  manifest(name: string): Entry;
}

export function exportOf(database: Database, site: Site, adjust: boolean): SiteExport {
  const records: ManifestFile[] = [];

  async function* entries(): AsyncGenerator<Entry> {
    const written = new Map<string, ManifestFile['undo']>();
    const ahead: ReturnType<typeof prepare>[] = [];
    for (let next = 0; next < site.files.length || ahead.length > 0;) {
      for (let file; ahead.length < READ_AHEAD && (file = site.files[next]); next++) {
        const preparing = prepare(database, site, file, adjust);
        // It is reported when its turn comes.
        preparing.catch(() => undefined);
        ahead.push(preparing);
      }
      const { entry, record } = await ahead.shift()!;
      const isTwin = written.has(entry.path);
      if (!isTwin) written.set(entry.path, record.undo);
      // A link's signature is a credential.
      if (!isSigned(record.url)) records.push({ ...record, undo: written.get(entry.path) });
      if (!isTwin) yield entry;
    }
  }

  function manifest(name: string): Entry {
    const [start = '', root = ''] = [site.reap.start, site.reap.root].map((url) =>
      isSigned(url) ? unsignedOf(url) : url,
    );
    const content: Manifest = { version: 1, start, root, options: site.reap.options, files: records };
    return blobEntry(name, new Blob([JSON.stringify(content)]));
  }

  return { entries: entries(), manifest };
}

async function prepare(
  database: Database,
  site: Site,
  { address, download, path, name }: StoredSiteFile,
  adjust: boolean,
): Promise<{ entry: Entry; record: ManifestFile }> {
  const { url, role, depth } = address;
  const { type, charset, etag, lastModified } = download.version ?? {};
  const entry = storedEntry(database, download, path);
  const sha256 = download.sha256 ?? (await hashOf(entry));
  const record = {
    url,
    role,
    depth,
    path,
    size: entry.size,
    sha256,
    name,
    type,
    charset,
    etag,
    lastModified,
  };
  if (!adjust || !kindOfType(type) || entry.size > MAX_PAGE_BYTES) return { entry, record };

  const parts: Bytes[] = [];
  for await (const part of entry.read()) parts.push(part);
  const original = joinBytes(parts);
  const { bytes, undo } = applyEdits(
    original,
    linkEdits(original, { url, path, type, charset }, site.pathOf),
  );
  return {
    entry: blobEntry(path, new Blob([bytes])),
    record: undo.length > 0 ? { ...record, undo } : record,
  };
}

/** A fast download's own hash may still be on its way. */
async function hashOf(entry: Entry): Promise<string> {
  const hasher = await createSHA256();
  for await (const bytes of entry.read()) hasher.update(bytes);
  return hasher.digest();
}
