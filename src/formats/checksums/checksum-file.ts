import { strongest, type Checksum, type ChecksumList, type Digest } from '../../model/checksum';
import { digestOf, parseChecksum } from './checksum-text';
import { safeName } from '../files/file-name';
import { linesOf } from '../text';

export type ChecksumFile = Pick<ChecksumList, 'entries' | 'signed'>;

type ChecksumLine = ChecksumFile['entries'][number];

const MAX_LEVELS = 16;
const BSD_LINE = /^([\w-]+) ?\((.+)\) ?= ?(\S+)$/;
const GNU_LINE = /^(\\?)([\da-f]{32,128})\s+\*?(.+)$/i;
const CLEARSIGNED = /-----BEGIN PGP SIGNED MESSAGE-----(.*?)(?:-----BEGIN PGP SIGNATURE-----|$)/s;

export function parseChecksumFile(text: string): ChecksumFile {
  const signedPart = CLEARSIGNED.exec(text)?.[1];
  const entries = linesOf(signedPart ?? text).flatMap((line) => entryOf(line.trim()) ?? []);
  return { entries, signed: signedPart !== undefined };
}

/** The strongest checksum that the text gives for the file `name`. One without a name counts only where none has one. */
export function checksumFor(text: string, name: string): Checksum | undefined {
  const file = parseChecksumFile(text);
  const hasNames = file.entries.some((entry) => entry.name !== undefined);
  return hasNames ? checksumLookup(file)([[name]]) : checksumAmong(file.entries, file.signed);
}

/** Looks up many files in one checksum file, each by the first choice of paths that is listed. Within a choice, the longest agreement counts. */
export function checksumLookup({
  entries,
  signed,
}: ChecksumFile): (choices: string[][]) => Checksum | undefined {
  const whole = new Map<string, ChecksumLine[]>();
  const partial = new Map<string, ChecksumLine[]>();
  for (const entry of entries)
    for (const [index, ending] of endingsOf(entry.name ?? '').entries()) {
      const byEnding = index === 0 ? whole : partial;
      (byEnding.get(ending) ?? byEnding.set(ending, []).get(ending))?.push(entry);
    }
  const chosen = new Map<ChecksumLine[], Checksum | undefined>();
  const lookUp = (paths: string[]): Checksum | undefined => {
    // `arm64/boot.img` is not `amd64/boot.img`, but either may be `boot.img`.
    const endings = paths.flatMap(endingsOf).sort((a, b) => b.length - a.length);
    const found =
      endings.map((ending) => whole.get(ending)).find(Boolean) ??
      paths.map((path) => partial.get(endingsOf(path)[0] ?? '')).find(Boolean);
    if (found && !chosen.has(found)) chosen.set(found, checksumAmong(found, signed));
    return found && chosen.get(found);
  };
  return (choices) =>
    choices.reduce<Checksum | undefined>((found, paths) => found ?? lookUp(paths), undefined);
}

/** `a/b/c`, `b/c` and `c`, spelt as a download's name is. */
function endingsOf(path: string): string[] {
  const parts = path
    .normalize()
    .split(/[/\\]/)
    .filter((part) => part && part !== '.')
    .slice(-MAX_LEVELS)
    .map(safeName);
  return parts.map((_, index) => parts.slice(index).join('/'));
}

function checksumAmong(candidates: ChecksumLine[], signed: boolean): Checksum | undefined {
  const best = strongest(candidates);
  // Files of one name in several folders: any choice could condemn a good file.
  if (!best || candidates.some(({ algorithm, hex }) => algorithm === best.algorithm && hex !== best.hex))
    return undefined;
  return { algorithm: best.algorithm, hex: best.hex, from: 'checksum-file', ...(signed && { signed }) };
}

function entryOf(line: string): ChecksumLine | undefined {
  const [, label, bsdName, value] = BSD_LINE.exec(line) ?? [];
  if (bsdName && value) return named(digestOf(value, label), bsdName);
  const [, escaped, hex, name] = GNU_LINE.exec(line) ?? [];
  if (hex && name) return named(digestOf(hex), escaped ? name.replace(/\\\\/g, '\\') : name);
  const digest = /[\da-f]{32}$|=$/i.test(line) ? parseChecksum(line) : undefined;
  return named(digest, /^(\S+\.\w+): /.exec(line)?.[1] ?? '-');
}

function named(digest: Digest | undefined, name: string): ChecksumLine | undefined {
  // `sha256sum < file` writes a dash for the name.
  return digest && name !== '-' ? { ...digest, name } : digest;
}
