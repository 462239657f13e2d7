import { checksumFor, checksumIn, type ChecksumFile } from '../../formats/checksum-file';
import { parseChecksum } from '../../formats/checksum-text';
import { fileNameOf, safeName } from '../../formats/file-name';
import { unusable } from '../../formats/link-set';
import { startsLikeLink, typedLink } from '../../formats/typed-link';
import type { Checksum } from '../../model/checksum';
import type { FileSpec } from '../../model/download';
import { send } from '../client/send';
import { draft } from './draft.svelte';

/** The name to look for in a checksum file. */
export function nameOf({ path, name, url }: FileSpec): string {
  return path ?? name ?? fileNameOf(url);
}

/** What stands in a checksum box, or the checksum file that it links to. */
export async function checksumTextOf(typed: string): Promise<string> {
  const text = typed.trim();
  if (/\s/.test(text) || !startsLikeLink(text)) return text;
  const linked = await send('readChecksumFile', { link: { url: typedLink(text) } });
  if (linked?.trim()) return linked;
  throw unusable('The linked checksum file could not be read. Open it in a tab, and paste its text instead.');
}

/** What was typed as the checksum of the file `name`: one value, or the lines of a checksum file. */
export function checksumTyped(text: string, name: string): Checksum {
  const digest = parseChecksum(text);
  const checksum = digest ? { ...digest, from: 'user' as const } : checksumFor(text, name);
  if (checksum) return checksum;
  throw unusable(
    `That is not a checksum for ${name}. Paste its whole SHA-256, SHA-512, SHA-1 or MD5 value, or a checksum file that names it.`,
  );
}

/** Looks up many names in one checksum file, without reading all its lines for each. */
export function checksumLookup(file: ChecksumFile): (name: string) => Checksum | undefined {
  const baseName = (path = ''): string => safeName(path.split(/[/\\]/).at(-1) ?? '');
  const byName = new Map<string, ChecksumFile['entries']>();
  for (const entry of file.entries.filter(({ name }) => name !== undefined))
    byName.set(baseName(entry.name), [...(byName.get(baseName(entry.name)) ?? []), entry]);
  return (name) => checksumIn({ ...file, entries: byName.get(baseName(name)) ?? [] }, name);
}

/** Gives a file that is about to be added, and has no checksum, the one that was imported for its name. */
export function withImportedChecksum(): (file: FileSpec) => FileSpec {
  const lookUp = draft.importedChecksums && checksumLookup(draft.importedChecksums);
  return (file) => ({ ...file, checksum: file.checksum ?? lookUp?.(nameOf(file)) });
}
