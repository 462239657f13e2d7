import type { Download, FileSpec, Source } from './download';

/** The link that the user gave for a download, or the last one that they put in its place. */
export function currentLink({ key, sources }: Download): Pick<FileSpec, 'url' | 'headers' | 'suppliedBy'> {
  const source = sources.findLast(({ replacement }) => replacement) ?? sources[0];
  return { url: source?.url ?? key, headers: source?.headers, suppliedBy: source?.suppliedBy };
}

/** A link or mirror that was given up because it asks for a login. */
export function lockedSource({ sources }: Download): Source | undefined {
  return sources.find(({ dropped, replaced }) => !replaced && dropped && 'origin' in dropped);
}
