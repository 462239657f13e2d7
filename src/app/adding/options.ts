import { checksumLookup, parseChecksumFile } from '../../formats/checksums/checksum-file';
import { awaitsName, expectedPath, inFolder, pathsToMatch, placeOf } from '../../formats/files/file-place';
import { parseChecksum } from '../../formats/checksums/checksum-text';
import { linkToShare } from '../../formats/links/link-secrets';
import { parseLinkList } from '../../formats/lists/link-list';
import { addHeader } from '../../formats/http/request-header';
import { linesOf } from '../../formats/text';
import { unusable } from '../../formats/unusable';
import type { FileSpec } from '../../model/download';
import { sameOrigin } from '../../model/link';
import { ProblemError } from '../../model/problem';
import { checksumLinkIn, checksumTextOf, checksumTyped, importChecksums } from './checksums';
import type { Context } from '../family';
import type { AddOptions } from '../interface/adding';

/** The files with the options. Throws rather than start a file without what was asked for it. */
export async function withOptions(
  context: Pick<Context, 'send'>,
  files: FileSpec[],
  options: AddOptions,
  say: (sentences: string[]) => void,
): Promise<FileSpec[]> {
  const [first] = files;
  if (!first) return files;
  const { name = '', subfolder = '', mirrors = '', headers = '', checksum = '', partial } = options;
  if (files.length > 1 && (name.trim() || mirrors.trim() || partial))
    throw unusable(
      'A name, mirrors and a partial file belong to one file. Give one link, or empty those options.',
    );
  if (headers.trim() && files.some(({ url }) => !sameOrigin(url, first.url)))
    throw unusable(
      'Headers may hold a login, and these links are on several hosts. Add one host’s links at a time.',
    );
  const otherLinks = linksIn(mirrors);
  const chosen = files.map((given) => {
    const file = { ...given };
    if (name.trim())
      Object.assign(file, { path: undefined, folder: undefined }, placeOf(file.folder, name.trim()));
    if (otherLinks.length > 0) file.mirrors = [...(file.mirrors ?? []), ...otherLinks];
    for (const line of linesOf(headers)) if (line.trim()) addHeader(file, line);
    return file;
  });
  return (await withChecksums(context, chosen, checksum, say)).map((file) =>
    subfolder.trim() ? inFolder(file, subfolder.trim()) : file,
  );
}

async function withChecksums(
  context: Pick<Context, 'send'>,
  files: FileSpec[],
  typed: string,
  say: (sentences: string[]) => void,
): Promise<FileSpec[]> {
  const text = await checksumTextOf(context, typed);
  if (!text) return files;
  const list = parseChecksumFile(text);
  const lookUp = checksumLookup(list);
  const found = files.map((file) => lookUp(pathsToMatch(file)));
  const mayBeListed = list.entries.some(({ name }) => name) && files.some(awaitsName);
  if (files.length === 1 && !found[0] && (parseChecksum(text) || !mayBeListed))
    return files.map((file) => ({ ...file, checksum: checksumTyped(text, expectedPath(file)) }));
  if (!found.some(Boolean) && !mayBeListed)
    throw unusable(
      'A checksum belongs to one file. Give one link, or paste a checksum file that names these.',
    );
  // The server may yet give the others names that it lists.
  const link = checksumLinkIn(typed);
  const namesLaterLinks = link && list.entries.some(({ name }) => name);
  if (namesLaterLinks || !found.every(Boolean))
    say(await importChecksums(context, list, link && linkToShare(link)));
  return files.map((file, index) => (found[index] ? { ...file, checksum: found[index] } : file));
}

function linksIn(text: string): string[] {
  const { files, rejected } = parseLinkList(text);
  if (rejected[0]) throw new ProblemError(rejected[0].problem);
  return files.flatMap(({ url, mirrors = [] }) => [url, ...mirrors]);
}
