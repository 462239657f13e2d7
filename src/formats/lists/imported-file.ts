import { getEncoding } from 'encoding-sniffer/sniffer';
import { checksumLookup, parseChecksumFile, type ChecksumFile } from '../checksums/checksum-file';
import { expectedPath, pathsToMatch } from '../files/file-place';
import { parseLinkList } from './link-list';
import { checkListSize, sentenceOf, type LinkList } from './link-set';
import type { Roles } from './tables/manifest-columns';
import { linesOf } from '../text';
import { unusable } from '../unusable';

export type Imported = ({ kind: 'links' } & LinkList) | ({ kind: 'checksums' } & ChecksumFile);

/** The part of `File` that importing needs. */
export interface ImportedFile {
  name: string;
  size: number;
  arrayBuffer(): Promise<ArrayBuffer>;
}

const HEAD_BYTES = 4096;

export async function readFileText(file: ImportedFile): Promise<string> {
  checkListSize(file.size);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = getEncoding(bytes, { defaultEncoding: 'UTF-8' });
  const cause = whyNoText(new TextDecoder(encoding).decode(bytes.subarray(0, HEAD_BYTES)), file.name);
  if (cause) throw unusable(`${file.name} ${cause}`);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw unusable(
      `${file.name} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as “CSV UTF-8”), then import it again.`,
    );
  }
}

function whyNoText(head: string, name: string): string | undefined {
  if (/^d\d{1,2}:[a-z][\w -]+?(\d+:|[dl]\d|i\d+e)/.test(head))
    return 'is a torrent, and KeepBytes does not use BitTorrent. Open it in a torrent program, or paste the file’s http link.';
  // eslint-disable-next-line no-control-regex -- No text has these.
  if (!/[\0-\x08]/.test(head)) return undefined;
  return /\.(gpg|pgp|sig|sign)$/i.test(name)
    ? 'is a binary PGP file, such as a signature, and KeepBytes does not check those. Import the checksum file that it signs.'
    : 'is not a text file. Unpack an archive first, and save a spreadsheet as CSV or a document as plain text.';
}

/**
 * Says what a paste, or the text of the file `fileName`, is by its content. Throws a `ProblemError` for a file that
 * is nothing that can be imported.
 */
export function readImported(text: string, fileName?: string, roles?: Roles): Imported {
  checkListSize(text.length);
  const { entries, signed } = parseChecksumFile(text);
  // A bare checksum in `disk.iso.sha256` is that of `disk.iso`.
  const name = /^(.+\..+)\.(?:sha\d*|md5)(?:sum)?(?:\.txt)?$/i.exec(fileName ?? '')?.[1];
  const checksums = {
    signed,
    entries: entries.map((entry) => (name ? { name, ...entry } : entry)).filter(namesFile),
  };
  const hasChecksums = checksums.entries.length > 0;
  const list = parseLinkList(hasChecksums ? withoutChecksums(text, signed) : text, roles);
  if (hasChecksums && list.files.length === 0) return { kind: 'checksums', ...checksums };
  const isList =
    list.files.length > 0 ||
    list.notes.length > 0 ||
    list.rejected.some(({ problem }) => problem.kind !== 'not-a-link');
  if (isList || fileName === undefined)
    return { kind: 'links', ...(hasChecksums ? withChecksums(list, checksums) : list) };
  throw unusable(
    entries.length > 0
      ? `${fileName} does not say which file its checksum is for. Paste the checksum under Options or Details.`
      : `${fileName} holds no links and no checksums. Choose a link list, Metalink or checksum file.`,
  );
}

/** A hash before a link, or before further cells, starts a table's row. */
function namesFile({ name }: ChecksumFile['entries'][number]): boolean {
  return name !== undefined && !/:\/\/|\t|^"/.test(name);
}

/** A path in a checksum's line, or an address in PGP's armour, is no link to fetch. */
function withoutChecksums(text: string, signed: boolean): string {
  return (signed ? [] : linesOf(text))
    .filter((line) => !parseChecksumFile(line).entries.some(namesFile))
    .join('\n');
}

/** Release notes give links and checksums together. */
function withChecksums(list: LinkList, checksums: ChecksumFile): LinkList {
  const lookUp = checksumLookup(checksums);
  const files = list.files.map((file) => ({
    ...file,
    checksum: file.checksum ?? lookUp(pathsToMatch(file)),
  }));
  const used = new Set(files.map(({ checksum }) => checksum?.hex));
  const covered = new Set(files.map(expectedPath));
  const unused = checksums.entries.flatMap(({ name = '', hex }) =>
    used.has(hex) || covered.has(name) ? [] : name,
  );
  const notes = [
    ...sentenceOf('No checksum is given for', files.filter(({ checksum }) => !checksum).map(expectedPath)),
    ...sentenceOf('Checksums that match no link by name were not used', unused),
  ];
  return { ...list, files, notes: [...list.notes, ...notes] };
}
