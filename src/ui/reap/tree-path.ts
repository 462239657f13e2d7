import { percentDecoded } from '../../formats/links/percent';

/** An address as a path in a tree: host, folders, name. */
export function treePath(link: string): string {
  const { host, pathname, search } = new URL(link);
  const name = percentDecoded(search).replaceAll('/', '%2F');
  return host + percentDecoded(pathname).replace(/\/$/, '/(index)') + name;
}
