import { safeName, splitExtension } from '../../../formats/files/file-name';
import { withoutSecrets } from '../../../formats/links/link-secrets';
import { percentDecoded } from '../../../formats/links/percent';
import { withExtension } from '../../../formats/files/type-extension';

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
const LONG_NAME_BYTES = 200;

/** Where the file would go if nothing else were in its way: host, folders and name, each safe on every OS. */
export function naturalPath({ url, type = '', name: given }: SiteFile): string[] {
  const { hostname, port, pathname, search } = new URL(withoutSecrets(url));
  const folders = pathname.split('/').slice(1).map(percentDecoded);
  const last = folders.pop();
  const name = given || last || 'index';
  // Scripts and stylesheets are asked for by the names that they have.
  const [stem, extension] = splitExtension(
    type in EXTENSIONS || /script/.test(type) ? name : withExtension(name, type),
  );
  const query = search && !given ? `@${percentDecoded(search.slice(1)).slice(0, MAX_QUERY_IN_NAME)}` : '';
  const [usual = '', ...others] = EXTENSIONS[type] ?? [];
  const added = [usual, ...others].includes(extension.toLowerCase()) ? '' : usual;
  return [
    port ? `${hostname}_${port}` : hostname,
    ...folders.filter(Boolean),
    stem + query + extension + added,
  ].map(shortName);
}

/** Leaves room for the number that tells it from a namesake. */
function shortName(name: string): string {
  const safe = safeName(name);
  if (new TextEncoder().encode(safe).length <= LONG_NAME_BYTES) return safe;
  const [stem, extension] = splitExtension(safe);
  return safeName([...stem].slice(0, LONG_NAME_BYTES / 4).join('') + extension);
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
