import sniffEncoding from 'html-encoding-sniffer';
import { checksumIn, parseChecksumFile, type ChecksumFile } from './checksum-file';
import { fileNameOf } from './file-name';
import { parseLinkList } from './link-list';
import { checkListSize, unusable, type LinkList } from './link-set';
import { linesOf } from './text';

export type Imported = ({ kind: 'links' } & LinkList) | ({ kind: 'checksums' } & ChecksumFile);

/** Each link is held against each checksum. */
const FEW_CHECKSUMS = 100;

/** The part of `File` that importing needs. */
export interface ImportedFile {
  name: string;
  size: number;
  arrayBuffer(): Promise<ArrayBuffer>;
}

/** Says what a file is by its content. Rejects with a `ProblemError` when it is nothing that can be imported. */
export async function readImportedFile(file: ImportedFile): Promise<Imported> {
  checkListSize(file.size);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = new TextDecoder(sniffEncoding(bytes, { defaultEncoding: 'UTF-8' })).decode(bytes);
  if (text.includes('\0'))
    throw unusable(`${file.name} is not a text file. Save it as plain text or CSV in UTF-8, then import it.`);

  const checksums = parseChecksumFile(text);
  const list = parseLinkList(withoutChecksums(text, checksums));
  if (checksums.entries.length > 0 && list.files.length === 0) {
    // A bare checksum in `disk.iso.sha256` is that of `disk.iso`.
    const name = /^(.+\..+)\.(?:sha\d*|md5)(?:sum)?(?:\.txt)?$/i.exec(file.name)?.[1];
    const entries = checksums.entries.map((entry) => (name ? { name, ...entry } : entry));
    return { kind: 'checksums', ...checksums, entries };
  }
  if (
    list.files.length > 0 ||
    list.notes.length > 0 ||
    list.rejected.some(({ problem }) => problem.kind !== 'not-a-link')
  )
    return { kind: 'links', ...withNamedChecksums(list, checksums) };
  throw unusable(
    `${file.name} holds no links and no checksums. Choose a link list, Metalink or checksum file.`,
  );
}

/** A path in a checksum's line, or an address in PGP's armour, is no link to fetch. */
function withoutChecksums(text: string, { entries, signed }: ChecksumFile): string {
  if (entries.length === 0) return text;
  const lines = signed ? [] : linesOf(text);
  return lines
    .filter((line) => line.includes('://') || parseChecksumFile(line).entries.length === 0)
    .join('\n');
}

/** Release notes give links and checksums together. Only one that names its file is sure to belong to it. */
function withNamedChecksums(list: LinkList, { entries, signed }: ChecksumFile): LinkList {
  if (entries.length === 0) return list;
  const named = {
    signed,
    entries: entries.length <= FEW_CHECKSUMS ? entries.filter(({ name }) => name) : [],
  };
  const files = list.files.map((file) => ({
    checksum: checksumIn(named, file.name ?? fileNameOf(file.url)),
    ...file,
  }));
  const isUsed = files.every(({ checksum }) => checksum);
  const note = 'Not every link could be matched with a checksum in this file. Add any others under Details.';
  return { ...list, files, notes: isUsed ? list.notes : [...list.notes, note] };
}
