import { parseChecksumFile } from '../../formats/checksum-file';
import { parseLinkList } from '../../formats/link-list';
import { unusable } from '../../formats/link-set';
import type { FileSpec } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { checksumLookup, checksumTextOf, checksumTyped, nameOf } from './checksums';
import { draft } from './draft.svelte';

/** The files with what stands under Options. Throws rather than start a file without what was asked for it. */
export async function withOptions(files: FileSpec[]): Promise<FileSpec[]> {
  const [only] = files;
  if (!only) return files;
  const checksum = await checksumTextOf(draft.checksum);
  if (files.length === 1) {
    const mirrors = [...(only.mirrors ?? []), ...typedMirrors()];
    return [
      {
        ...only,
        ...(checksum && { checksum: checksumTyped(checksum, nameOf(only)) }),
        ...(mirrors.length > 0 && { mirrors }),
      },
    ];
  }
  if (draft.mirrors.trim() || draft.partial)
    throw unusable('Mirrors and a partial file belong to one file. Give one link, or empty those options.');
  if (!checksum) return files;
  const lookUp = checksumLookup(parseChecksumFile(checksum));
  const found = files.map((file) => lookUp(nameOf(file)));
  if (!found.some(Boolean))
    throw unusable(
      'A checksum belongs to one file. Give one link, or paste a checksum file that names these.',
    );
  return files.map((file, index) => (found[index] ? { ...file, checksum: found[index] } : file));
}

function typedMirrors(): string[] {
  const { files, rejected } = parseLinkList(draft.mirrors);
  if (rejected[0]) throw new ProblemError(rejected[0].problem);
  return files.flatMap(({ url, mirrors = [] }) => [url, ...mirrors]);
}
