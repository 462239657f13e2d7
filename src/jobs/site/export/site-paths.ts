import { percentDecoded } from '../../../formats/links/percent';
import { naturalPath, type SiteFile } from './local-paths';
import { DistinctPaths } from '../../../formats/files/paths';

/** A path for each URL that is distinct on a case-blind disk, whatever the order of `files`. */
export function sitePaths(files: readonly SiteFile[]): Map<string, string> {
  const wishes = files.map((file) => {
    const path = naturalPath(file);
    return { file, path, isExact: percentDecoded(file.url).endsWith(`/${path.at(-1)}`) };
  });
  // Deepest first, so that a file which shares a folder's name is the one to give way.
  wishes.sort(
    (a, b) =>
      b.path.length - a.path.length ||
      Number(b.isExact) - Number(a.isExact) ||
      (a.file.url < b.file.url ? -1 : 1),
  );
  const distinct = new DistinctPaths();
  const given = new Map<string, string>();
  return new Map(
    wishes.map(({ file, path }) => {
      // `docs/` and `docs/index.html` are one file when their bytes are the same.
      const content = `${path.join('/')} ${file.sha256 ?? file.url}`;
      const claimed = given.get(content) ?? distinct.claim(path.join('/'));
      given.set(content, claimed);
      return [file.url, claimed];
    }),
  );
}

/** The folder in which the rest of an address after `prefix` finds its file. */
export function folderOf(prefix: string, paths: ReadonlyMap<string, string>): string | undefined {
  for (const [url, path] of paths) {
    if (!url.startsWith(prefix)) continue;
    const rest = percentDecoded(url.slice(prefix.length));
    if (path.endsWith(`/${rest}`)) return path.slice(0, path.length - rest.length);
  }
  return undefined;
}
