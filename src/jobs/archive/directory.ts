import {
  ERR_EOCDR_NOT_FOUND,
  ERR_SPLIT_ZIP_FILE,
  Reader,
  ZipReader,
  type Entry,
  type FileEntry,
} from '@zip.js/zip.js/lib/zip-core-custom.js';
import { encodingOfNames } from '../../formats/files/legacy-names';
import { DistinctPaths } from '../../formats/files/paths';
import { unusable } from '../../formats/unusable';
import type { Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { ArchiveListing, ArchiveMember } from '../../model/jobs/archive';

const [STORED, DEFLATE] = [0, 8];
const OTHER_METHODS: Record<number, string> = {
  9: 'Deflate64',
  12: 'BZip2',
  14: 'LZMA',
  93: 'Zstandard',
  95: 'XZ',
  98: 'PPMd',
};
/** The most that a member's header and trailer can take: a name and extra fields of 64 KiB each, and the fixed parts. */
const MOST_AROUND = 2 * 0xffff + 30 + 24;

const REASONS: Partial<Record<string, string>> = {
  [ERR_EOCDR_NOT_FOUND]: 'it is cut short, or is another kind of file',
  [ERR_SPLIT_ZIP_FILE]: 'it is one part of a split archive: download all the parts',
};

export interface Directory extends Pick<ArchiveListing, 'leftOut' | 'digest'> {
  members: (ArchiveMember & { entry: FileEntry })[];
}

/** Gives zip.js the archive's bytes, and remembers a failure to get them, which is no fault of the archive. */
export class ArchiveBytes extends Reader<undefined> {
  failure?: { error: unknown };

  constructor(
    size: number,
    private readonly bytesOf: (range: Range) => Promise<Bytes>,
  ) {
    super(undefined);
    this.size = size;
  }

  override async readUint8Array(start: number, length: number): Promise<Bytes> {
    const end = Math.min(this.size, start + length);
    if (end <= start) return new Uint8Array();
    return this.bytesOf({ start, end }).catch((error: unknown) => {
      this.failure = { error };
      throw error;
    });
  }

  /** Why a reading failed: for want of bytes, or else for what `fault` says, with the library's reason. */
  causeOf(error: unknown, fault: string): unknown {
    const reason = (error instanceof Error && error.message) || 'bad data';
    return this.failure?.error ?? unusable(`${fault} (${REASONS[reason] ?? reason}).`);
  }
}

export async function readDirectory(bytes: ArchiveBytes): Promise<Directory> {
  // Paths are made safe below, and members are held to the directory's CRC and size. So no oddity need cost the archive.
  const zip = new ZipReader(bytes, { useWebWorkers: false, strictness: 'tolerant' });
  const entries = await zip.getEntries().catch((error: unknown) => {
    throw bytes.causeOf(error, 'This file cannot be read as a ZIP');
  });
  if (bytes.failure) throw bytes.failure.error;
  const starts = entries.map(({ offset }) => offset).sort((a, b) => a - b);
  const nextStart = new Map(starts.map((start, index) => [start, starts[index + 1] ?? bytes.size]));
  const paths = new DistinctPaths();
  const nameOf = namesOf(entries);
  const directory: Directory = { members: [], leftOut: [], digest: digestOf(entries) };
  for (const [index, entry] of entries.entries()) {
    if (entry.directory) continue;
    const filename = nameOf(entry);
    const { offset: start, compressedSize, uncompressedSize: size, crc32: crc, lastModDate } = entry;
    const reason = refusalOf(entry);
    const end = Math.min(nextStart.get(start)!, start + compressedSize + MOST_AROUND);
    if (reason) {
      directory.leftOut.push({ path: filename, reason });
      continue;
    }
    const path = paths.claim(filename);
    directory.members.push({
      index,
      path,
      ownPath: path === filename ? undefined : filename,
      executable: entry.executable,
      size,
      crc,
      modified: +lastModDate,
      start,
      end,
      entry,
    });
  }
  return directory;
}

function namesOf(entries: Entry[]): (entry: Entry) => string {
  const isOld = ({ filenameUTF8 }: Entry): boolean => !filenameUTF8;
  const encoding = encodingOfNames(entries.filter(isOld).map(({ rawFilename }) => rawFilename));
  const decoder = encoding && new TextDecoder(encoding);
  return (entry) => (decoder && isOld(entry) ? decoder.decode(entry.rawFilename) : entry.filename);
}

/** FNV-1a over where each member lies, and its CRC. It tells two versions of an archive apart. */
function digestOf(entries: Entry[]): string {
  const mixed = (digest: number, value: number): number => Math.imul(digest ^ value, 0x01000193);
  const digest = entries.reduce((sum, { offset, crc32 = 0 }) => mixed(mixed(sum, offset), crc32), 0x811c9dc5);
  return `${entries.length}-${digest >>> 0}`;
}

function refusalOf({ encrypted, symlink, compressionMethod: method }: FileEntry): string | undefined {
  if (encrypted) return 'needs a password';
  if (symlink) return 'is a link';
  if (method === STORED || method === DEFLATE) return undefined;
  return `is packed with ${OTHER_METHODS[method] ?? `method ${method}`}`;
}
