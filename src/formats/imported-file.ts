import sniffEncoding from 'html-encoding-sniffer';
import { parseChecksumFile, type ChecksumFile } from './checksum-file';
import { parseLinkList } from './link-list';
import { checkListSize, unusable, type LinkList } from './link-set';

export type Imported = ({ kind: 'links' } & LinkList) | ({ kind: 'checksums' } & ChecksumFile);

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
  const namesFiles = checksums.entries.some(({ name }) => !name?.includes('://'));
  if (namesFiles && !/^[ \t]*(<|(https?|ftp):)/im.test(text)) {
    // A bare checksum in `disk.iso.sha256` is that of `disk.iso`.
    const name = /^(.+\..+)\.(?:sha\d*|md5)(?:sum)?(?:\.txt)?$/i.exec(file.name)?.[1];
    const entries = checksums.entries.map((entry) => (name ? { name, ...entry } : entry));
    return { kind: 'checksums', ...checksums, entries };
  }
  const list = parseLinkList(text);
  if (
    list.files.length > 0 ||
    list.notes.length > 0 ||
    list.rejected.some(({ problem }) => problem.kind !== 'not-a-link')
  )
    return { kind: 'links', ...list };
  throw unusable(
    `${file.name} holds no links and no checksums. Choose a link list, Metalink or checksum file.`,
  );
}
