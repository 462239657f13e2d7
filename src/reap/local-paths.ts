import { safeName, splitExtension } from '../formats/file-name';
import { percentDecoded } from '../formats/percent';

export interface SiteFile {
  url: string;
  /** Its media type. */
  type?: string;
  /** The name that the server gave it, if that differs from its link's. */
  name?: string;
  sha256?: string;
}

/** From a disk, a browser knows these types only by their extensions. The first is added where none fits. */
const EXTENSIONS: Record<string, string[]> = {
  'text/html': ['.html', '.htm'],
  'application/xhtml+xml': ['.xhtml', '.html'],
  'text/css': ['.css'],
  'image/svg+xml': ['.svg', '.svgz'],
};
const MAX_QUERY_IN_NAME = 60;

/** Where the file would go if nothing else were in its way: `host/folder/name`, not yet made safe. */
export function naturalPath({ url, type = '', name: given }: SiteFile): string[] {
  const { hostname, port, pathname, search } = new URL(url);
  const folders = pathname.split('/').slice(1).map(percentDecoded);
  const last = folders.pop();
  const [stem, extension] = splitExtension(given || last || 'index');
  const query = search && !given ? `@${percentDecoded(search.slice(1)).slice(0, MAX_QUERY_IN_NAME)}` : '';
  const [usual = '', ...others] = EXTENSIONS[type] ?? [];
  const added = [usual, ...others].includes(extension.toLowerCase()) ? '' : usual;
  return [
    port ? `${hostname}_${port}` : hostname,
    ...folders.filter(Boolean),
    stem + query + extension + added,
  ];
}

/** A path for each URL that is safe on every OS and distinct on a case-blind disk, whatever the order of `files`. */
export function localPaths(files: readonly SiteFile[]): Map<string, string> {
  const names = new Names();
  const wishes = files
    .map((file) => ({ file, path: naturalPath(file) }))
    .map((wish) => ({ ...wish, isExact: percentDecoded(wish.file.url).endsWith(`/${wish.path.at(-1)}`) }))
    .sort((a, b) => Number(b.isExact) - Number(a.isExact) || (a.file.url < b.file.url ? -1 : 1));
  // Folders choose first, so that a file which shares a folder's name is the one to give way.
  const folders = wishes.map(({ path }) =>
    path.slice(0, -1).reduce((parent, name) => `${names.claim(parent, name, `folder ${name}`)}/`, ''),
  );
  return new Map(
    wishes.map(({ file, path }, index) => {
      const name = path.at(-1) ?? '';
      // `docs/` and `docs/index.html` are one file when their bytes are the same.
      const owner = file.sha256 && !file.url.includes('?') ? `${name} ${file.sha256}` : file.url;
      return [file.url, names.claim(folders[index] ?? '', name, `file ${owner}`)];
    }),
  );
}

class Names {
  private readonly byOwner = new Map<string, string>();
  private readonly taken = new Set<string>();
  private readonly lastNumber = new Map<string, number>();

  /** The path of `name` in `folder`, numbered if another owner has it. */
  claim(folder: string, name: string, owner: string): string {
    const known = this.byOwner.get(`${folder}\0${owner}`);
    if (known) return known;
    const safe = safeName(name);
    const wanted = fold(folder + safe);
    const [stem, extension] = splitExtension(safe);
    let path = folder + safe;
    while (this.taken.has(fold(path))) {
      const number = (this.lastNumber.get(wanted) ?? 1) + 1;
      this.lastNumber.set(wanted, number);
      // The number must survive the shortening of a long name.
      path = folder + safeName(`${[...stem].slice(0, 50).join('')} (${number})${extension}`);
    }
    this.taken.add(fold(path));
    this.byOwner.set(`${folder}\0${owner}`, path);
    return path;
  }
}

function fold(path: string): string {
  return path.toUpperCase().toLowerCase().normalize('NFC');
}

/** The link from one local file to another, in characters that need no escaping in HTML or CSS. */
export function relativeLink(fromPath: string, toPath: string): string {
  const from = fromPath.split('/').slice(0, -1);
  const to = toPath.split('/');
  let shared = 0;
  while (shared < from.length && shared < to.length - 1 && from[shared] === to[shared]) shared++;
  const down = to.slice(shared).map(encodeURIComponent).join('/');
  return (
    '../'.repeat(from.length - shared) +
    down.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)
  );
}
