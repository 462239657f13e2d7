import { strongest, type Checksum, type Digest } from '../model/checksum';
import { digestOf, parseChecksum } from './checksum-text';
import { safeName } from './file-name';
import { linesOf } from './text';

export interface ChecksumFile {
  entries: (Digest & { name?: string })[];
  /** It is PGP-clearsigned. The signature is not checked. */
  signed: boolean;
}

const BSD_LINE = /^([\w-]+) ?\((.+)\) ?= ?(\S+)$/;
const GNU_LINE = /^(\\?)([\da-f]{32,128})\s+\*?(.+)$/i;
const CLEARSIGNED = /-----BEGIN PGP SIGNED MESSAGE-----(.*?)(?:-----BEGIN PGP SIGNATURE-----|$)/s;

export function parseChecksumFile(text: string): ChecksumFile {
  const signedPart = CLEARSIGNED.exec(text)?.[1];
  const entries = linesOf(signedPart ?? text).flatMap((line) => entryOf(line.trim()) ?? []);
  return { entries, signed: signedPart !== undefined };
}

/** The strongest checksum that the text gives for the file `name`. */
export function checksumFor(text: string, name: string): Checksum | undefined {
  return checksumIn(parseChecksumFile(text), name);
}

/** A checksum without a name counts only where no entry has one, as in `NAME.sha256`. */
export function checksumIn({ entries, signed }: ChecksumFile, name: string): Checksum | undefined {
  const partsOf = (path: string): string[] =>
    path
      .split(/[/\\]/)
      .filter((part) => part !== '.')
      .map(safeName)
      .reverse();
  const wanted = partsOf(name);
  // `arm64/boot.img` is not `amd64/boot.img`, but either may be `boot.img`.
  const endsAlike = (path: string): boolean =>
    partsOf(path).every((part, index) => part === (wanted[index] ?? part));
  const candidates = [
    () => entries.filter((entry) => entry.name?.replace(/^\.\//, '') === name),
    () => entries.filter((entry) => entry.name !== undefined && endsAlike(entry.name)),
    () => (entries.some((entry) => entry.name !== undefined) ? [] : entries),
  ].reduce<ChecksumFile['entries']>((found, search) => (found.length > 0 ? found : search()), []);
  const best = strongest(candidates);
  // Files of one name in several folders: any choice could condemn a good file.
  if (!best || candidates.some(({ algorithm, hex }) => algorithm === best.algorithm && hex !== best.hex))
    return undefined;
  return { algorithm: best.algorithm, hex: best.hex, from: 'checksum-file', ...(signed && { signed }) };
}

function entryOf(line: string): ChecksumFile['entries'][number] | undefined {
  const [, label, bsdName, value] = BSD_LINE.exec(line) ?? [];
  if (bsdName && value) return named(digestOf(value, label), bsdName);
  const [, escaped, hex, name] = GNU_LINE.exec(line) ?? [];
  if (hex && name) return named(digestOf(hex), escaped ? name.replace(/\\\\/g, '\\') : name);
  const digest = /[\da-f]{32}$|=$/i.test(line) ? parseChecksum(line) : undefined;
  return named(digest, /^(\S+\.\w+): /.exec(line)?.[1] ?? '-');
}

function named(digest: Digest | undefined, name: string): ChecksumFile['entries'][number] | undefined {
  // `sha256sum < file` writes a dash for the name.
  return digest && name !== '-' ? { ...digest, name } : digest;
}
