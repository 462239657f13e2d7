/** Endings that make a shortcut on some system, which browsers refuse for a folder too. */
const SHORTCUT = /\.(?=(local|lnk|scf|url|desktop|\{[^/]*\})\/)/gi;

/**
 * Browsers refuse names that a disk takes: hidden ones, some with `~`, `%` or odd spaces, and shortcuts. The folder is
 * changed last, so that a file's own name never parts it from its neighbours.
 */
export function pathsToTry(path: string): string[] {
  const name = path.split('/').at(-1)!;
  const [top = '', ...below] = path.slice(0, -name.length).split(/(?<=\/)/);
  const paths = [top, plainer(top)].flatMap((root) =>
    [below.join(''), plainer(below.join(''))].flatMap((folder) =>
      [name, plainer(name), `${plainer(name)}.download`].map((last) => root + folder + last),
    ),
  );
  return [...new Set(paths)];
}

export function isPlain(path: string): boolean {
  return plainer(path) === path;
}

function plainer(path: string): string {
  return path
    .replace(/(?<=^|\/)\.|[~%]/g, '_')
    .replace(SHORTCUT, '_')
    .replace(/\s+/g, ' ');
}
