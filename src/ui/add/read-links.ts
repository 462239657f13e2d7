import { unusable } from '../../formats/unusable';
import type { FileSpec } from '../../model/download';
import { ProblemError } from '../../model/problem';

/** The link in a box that takes one, with its headers if it came as a curl command. */
export async function oneLinkIn(text: string): Promise<FileSpec> {
  const { parseLinkList } = await import('../../formats/lists/link-list');
  const { files, rejected } = parseLinkList(text);
  if (files.length > 1) throw unusable('That is more than one link. Give just one.');
  if (files[0]) return files[0];
  throw new ProblemError(rejected[0]?.problem ?? { kind: 'not-a-link', text });
}
