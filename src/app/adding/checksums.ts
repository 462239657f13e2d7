import { checksumFor, type ChecksumFile } from '../../formats/checksums/checksum-file';
import { parseChecksum } from '../../formats/checksums/checksum-text';
import { sentenceOf } from '../../formats/lists/link-set';
import { startsLikeLink, typedLink } from '../../formats/links/typed-link';
import { unusable } from '../../formats/unusable';
import type { Checksum } from '../../model/checksum';
import { counted } from '../../text/units';
import type { Context } from '../family';

/** The link, if that is what stands in a checksum box. */
export function checksumLinkIn(typed: string): string | undefined {
  const text = typed.trim();
  return /\s/.test(text) || !startsLikeLink(text) ? undefined : typedLink(text);
}

/** What stands in a checksum box, or the checksum file that it links to. */
export async function checksumTextOf({ send }: Pick<Context, 'send'>, typed: string): Promise<string> {
  const url = checksumLinkIn(typed);
  if (!url) return typed.trim();
  const linked = await send('readChecksumFile', { link: { url } });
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

/** Stores a checksum file, for the downloads in the list and for later ones, and says what came of it. */
export async function importChecksums(
  { send }: Pick<Context, 'send'>,
  { entries, signed }: ChecksumFile,
  name = 'pasted text',
): Promise<string[]> {
  const { applied, failed, outranked, unchecked } = await send('importChecksums', { name, entries, signed });
  return [
    applied > 0
      ? `${name} gave a checksum to ${counted(applied, 'download')} by name. Links that you add now get theirs too.`
      : `Links that you add get their checksums from ${name}, by name.`,
    ...sentenceOf('Saved already, and not matching it', failed),
    ...sentenceOf('Saved already, so that only a SHA-256 could still be checked', unchecked),
    ...sentenceOf('Still held to the other checksum that came with the link', outranked),
    ...(signed ? ['Its PGP signature is not checked.'] : []),
  ];
}
