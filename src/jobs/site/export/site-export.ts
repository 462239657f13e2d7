import { decodeHTMLAttribute } from 'entities/decode';
import { kindOfFile } from '../../../formats/web/page-links';
import { unusable } from '../../../formats/unusable';
import { parseUrl } from '../../../formats/links/url';
import { sha256Of, type Bytes } from '../../../lib/bytes';
import { MAX_PAGE_BYTES } from '../../../model/jobs/reap';
import { linkEdits } from './adjust-links';
import { applyEdits, type ByteEdit } from './byte-edits';
import type { Manifest, ManifestFile } from '../../../formats/web/site-manifest';
import { secretsIn, withoutSecrets } from '../../../formats/links/link-secrets';
import type { StorageReader } from '../../../storage/storage';
import { blobEntry, type Entry } from '../../entries/entry';
import { blobOf, UNWATCHED } from '../../../lib/content';
import type { Site, StoredSiteFile } from './site';
import { storedEntry } from '../../entries/stored-file';

/** How many files are read and adjusted while an earlier one is written. */
const READ_AHEAD = 8;
const LONG_TEXT = 1000;

export interface SiteExport extends Pick<Site, 'hasMet'> {
  entries: AsyncGenerator<Entry>;
  /** Paths of new versions that may be a holding page, as their run has not proved sound. They replace nothing unasked. */
  unproved: ReadonlySet<string>;
  /** Of the entries so far. */
  manifest(name: string, earlier?: ManifestFile[]): Entry;
}

export function exportOf(storage: StorageReader, site: Site, adjust: boolean, rereads = false): SiteExport {
  const records: (string | Blob)[] = [];

  async function* entries(): AsyncGenerator<Entry> {
    const written = new Map<string, string | Blob>();
    const ahead: ReturnType<typeof prepare>[] = [];
    for (let next = 0; next < site.files.length || ahead.length > 0;) {
      for (let file; ahead.length < READ_AHEAD && (file = site.files[next]); next++) {
        const preparing = prepare(storage, site, file, adjust, rereads);
        // It is reported when its turn comes.
        preparing.catch(() => undefined);
        ahead.push(preparing);
      }
      const { entry, record } = await ahead.shift()!;
      const { undo = [], adjustedSha256, ...facts } = record;
      const twinsEdits = written.get(entry.path);
      const edits = twinsEdits ?? spilled(JSON.stringify({ undo, adjustedSha256 }).slice(1));
      written.set(entry.path, edits);
      if (secretsIn(record.url).length === 0)
        records.push(`${records.length > 0 ? ',\n' : ''}${JSON.stringify(facts).slice(0, -1)},`, edits);
      if (!twinsEdits) yield entry;
    }
  }

  function manifest(name: string, earlier?: ManifestFile[]): Entry {
    const { start, root, options } = site.reap;
    const head: Omit<Manifest, 'files'> = {
      version: 1,
      start: withoutSecrets(start),
      root: withoutSecrets(root),
      options: { ...options, browserLogin: undefined },
      earlier,
    };
    return blobEntry(name, new Blob([JSON.stringify(head).slice(0, -1), ',"files":[\n', ...records, ']}']));
  }

  const unproved = new Set(site.files.flatMap(({ address, path }) => (address.replaced ? path : [])));
  return { entries: entries(), manifest, hasMet: site.hasMet, unproved };
}

async function prepare(
  storage: StorageReader,
  site: Site,
  { address, copy, download, path, name }: StoredSiteFile,
  adjust: boolean,
  rereads: boolean,
): Promise<{ entry: Entry; record: ManifestFile }> {
  const { url, role, depth } = address;
  const { size, sha256, type, charset, etag, lastModified } = copy;
  const record = { url, role, depth, path, size, sha256, name, type, charset, etag, lastModified };
  const kind = kindOfFile({ url, type });
  // A script that is only linked to is a file like any other.
  const hasLinks = kind && (role === 'part' || (kind !== 'script' && kind !== 'manifest'));
  const isAdjusted = adjust && hasLinks && size <= MAX_PAGE_BYTES;
  const stored = download && storedEntry(storage, download, path);
  if (stored && !isAdjusted) return { entry: stored, record };

  const readOriginal = async (): Promise<Bytes> => {
    const bytes = await (stored ? wholeOf(stored) : storage.sites.body(url, sha256));
    if (bytes) return bytes;
    throw unusable(`The stored copy of ${path} is damaged. Press “Fetch what is missing”, and save again.`);
  };
  const original = await readOriginal();
  const edits = isAdjusted ? linkEdits(original, { url, path, type, charset }, site) : [];
  const { bytes, undo } = applyEdits(original, edits);
  return {
    entry: rereads
      ? editedEntry(path, bytes.length, readOriginal, edits)
      : blobEntry(path, new Blob([bytes])),
    record: undo.some((edit) => holdsSecret(edit, url))
      ? { ...record, adjustedSha256: await sha256Of(bytes) }
      : { ...record, undo },
  };
}

function editedEntry(
  path: string,
  size: number,
  readOriginal: () => Promise<Bytes>,
  edits: ByteEdit[],
): Entry {
  return {
    path,
    size,
    async *read() {
      yield applyEdits(await readOriginal(), edits).bytes;
    },
  };
}

/** An edit holds a link as the page wrote it, with its entities, and perhaps in UTF-16. */
function holdsSecret([, , text]: ByteEdit, page: string): boolean {
  if (!/[?;@]/.test(text)) return false;
  const link = parseUrl(decodeHTMLAttribute(text.replaceAll('\0', '')), page);
  return link !== undefined && (link.password !== '' || secretsIn(link.href).length > 0);
}

async function wholeOf(entry: Entry): Promise<Bytes> {
  return new Uint8Array(await (await blobOf(entry, UNWATCHED)).arrayBuffer());
}

/** A large site has millions of adjusted links, and the browser can keep a blob on disk. */
function spilled(text: string): string | Blob {
  return text.length > LONG_TEXT ? new Blob([text]) : text;
}
