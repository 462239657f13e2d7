import type { Download, FileSpec } from '../../model/download';

/** The link that the user gave for a download, or the last one that they put in its place. */
export function currentLink({ url, sources }: Download): Pick<FileSpec, 'url' | 'headers'> {
  const source = sources.findLast(({ replacement }) => replacement) ?? sources[0];
  return { url: source?.url ?? url, headers: source?.headers };
}
