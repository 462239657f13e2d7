import { algorithmNamed, looksLikeHash, parseChecksum } from '../../checksums/checksum-text';
import { fileNameOf } from '../../files/file-name';
import { unusable } from '../../unusable';
import { parseUrl } from '../../links/url';
import { startsLikeLink } from '../../links/typed-link';

export const ROLES = [
  'link',
  'mirror',
  'name',
  'folder',
  'checksum',
  'algorithm',
  'size',
  'referer',
  'unused',
] as const;
export type Role = (typeof ROLES)[number];

/** What the user has said that columns hold, by their titles. */
export type Roles = ReadonlyMap<string, Role>;

export interface Column {
  index: number;
  title: string;
  /** The title as plain words in lower case; empty in a table without a header. */
  words: string;
  /** Its first cells that hold anything. */
  samples: string[];
  role: Role;
  /** The column of links that it speaks of. */
  link?: Column;
}

export interface Understanding {
  columns: Column[];
  /** What the user must settle before anything starts. */
  doubt?: string;
}

const MAX_COLUMNS = 500;
const SAMPLES = 200;

export const LINK_TITLE = /(url|uri|link|href|address|\bftp|\bhttps?|^download)s?( \d+)?$/;
const MIRROR_TITLE = /mirror|\b(alt|alternat\w+|backup|fallback)\b/;
/** Links that tell about the file. */
const SIDE_TITLE =
  /page|\b(home|website|licen[cs]e|doi|html|thumb\w*|preview|about|info|docs?|notes?|description|comments?|sig\w*|md5|sha|checksum|api)\b/;
const HASH_TITLE = /md ?5|sha ?(1|256|512)|checksum|hash|digest|integrity/;
const OTHER_HASH_TITLE = /blake|sha ?(3|224|384)\b|crc|xxh|commit|revision|etag|info ?hash|\bgit\b/;
const ID_TITLE = /\b(\w{0,2}id|key|token)\b/;
const SIZE_TITLE =
  /^(?!.*(\b([kmgt]i? ?([bo]|bytes?)?|un\w+ed|blocks|bits)\b|kilo|mega|giga|[kmg]bytes|size[kmg]b)).*(size|bytes|content length)/;
const FILE_TITLE =
  /^((local|relative|rel|target|output|dest|destination|save|saved) )?(file|(file ?)?path|file ?name|as)( \d+)?$|^(out|output|target|dest|destination)( name)?$/;
const FOLDER_TITLE =
  /^((sub|target|out|output|local|dest|destination|save|download|parent) ?(to |in )?)?(dir|directory|folder) ?(name|path)?$|^save (to|in)$/;
/** Titles under which a file's path stands, or only its folder. */
const PATH_TITLE = /path|^(target|dest|destination|output)$/;
const ROLE_WORDS =
  /\b(urls?|uri|links?|href|ftp|https?|download|md 5|sha \d+|sum|checksum|hash|size|bytes|file|name|filename|path|mirrors?)\b/g;

export function wordsOf(title: string): string {
  return title
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/gu, ' ')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();
}

export function looksLikeFileName(text: string): boolean {
  return (
    text.length < 1000 && /^[^:*?"<>|@]+\.(?!(com|org|net|edu|gov|io)$)(7z|[a-z][a-z\d]{0,11})$/i.test(text)
  );
}

export function isBlank(cell: string): boolean {
  return /^(-*|n\/?a|null|none|nan|#n\/a)$/i.test(cell);
}

/** A whole number of bytes, perhaps with its thousands marked. */
export function bytesIn(cell: string): number | undefined {
  const digits = /^(\d{1,15}|\d{1,3}(?:[,.'\s]\d{3}){1,4})(?:[.,]00?)?(?: ?(?:b|bytes))?$/i.exec(
    cell.normalize('NFKC'),
  )?.[1];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ''));
}

/** Says what each column holds, by its title and its cells. */
export function understand(titles: string[] | undefined, rows: string[][], chosen?: Roles): Understanding {
  const count = titles?.length ?? rows[0]?.length ?? 0;
  if (count > MAX_COLUMNS)
    throw unusable(
      `This table has more than ${MAX_COLUMNS} columns. Keep those of the links, names and checksums.`,
    );
  const columns = Array.from({ length: count }, (_, index): Column => {
    const samples: string[] = [];
    for (let row = 0; row < rows.length && samples.length < SAMPLES; row++) {
      const cell = rows[row]?.[index] ?? '';
      if (!isBlank(cell)) samples.push(cell);
    }
    const given = titles?.[index] ?? '';
    const isOwn = given && titles?.indexOf(given) === index;
    const column = { index, title: isOwn ? given : `column ${index + 1}`, words: wordsOf(given), samples };
    return { ...column, role: roleOf(column) };
  }).filter(({ samples }) => samples.length > 0);

  chooseLinks(columns, rows);
  chooseName(columns);
  const id = withRole(columns, 'checksum').find(
    ({ words }) => ID_TITLE.test(words) && !HASH_TITLE.test(words),
  );
  if (id && withRole(columns, 'checksum').length > 1) id.role = 'unused';
  for (const column of columns) column.role = chosen?.get(column.title) ?? column.role;
  const isUnsure = id?.role === 'checksum' && !chosen?.has(id.title);
  return {
    columns,
    doubt: pair(columns, rows) ?? (isUnsure ? `“${id.title}” may hold checksums, or only ids.` : undefined),
  };
}

function roleOf({ words, samples }: Pick<Column, 'words' | 'samples'>): Role {
  const most = (test: (cell: string) => unknown): boolean =>
    samples.filter(test).length * 2 >= samples.length;
  // `data.v2/a.csv` could be a link without its scheme.
  const isPlace = FILE_TITLE.test(words) || FOLDER_TITLE.test(words) || words === 'name';
  const holdsLinks =
    most((cell) => cell.includes('://') || (!isPlace && startsLikeLink(cell))) ||
    (LINK_TITLE.test(words) && samples.some(startsLikeLink));
  if (holdsLinks) return /referr?er/.test(words) ? 'referer' : MIRROR_TITLE.test(words) ? 'mirror' : 'link';
  if (most((cell) => cell.split('\n').every(algorithmNamed))) return 'algorithm';
  if (OTHER_HASH_TITLE.test(words)) return 'unused';
  if (HASH_TITLE.test(words) && samples.some((cell) => /\d/.test(cell))) return 'checksum';
  if (SIZE_TITLE.test(words)) return samples.some(isRounded) ? 'unused' : 'size';
  if (FOLDER_TITLE.test(words)) return 'folder';
  if (isPlace) return 'name';
  if (most((cell) => looksLikeHash(cell.split(/[;,|\n]/)[0] ?? ''))) return 'checksum';
  return most(looksLikeFileName) ? 'name' : 'unused';
}

/** Such a size would condemn a good file, and so may the whole numbers beside it. */
function isRounded(size: string): boolean {
  return /^[\d.,]+ ?([kmgt]i?b?)?$/i.test(size) && bytesIn(size) === undefined;
}

function withRole(columns: Column[], ...roles: Role[]): Column[] {
  return columns.filter(({ role }) => roles.includes(role));
}

/** Of several columns of links, some are about the file, and some are the same file elsewhere. */
function chooseLinks(columns: Column[], rows: string[][]): void {
  const keepOnly = (isWanted: (column: Column) => boolean): void => {
    const links = withRole(columns, 'link');
    if (links.some(isWanted)) for (const column of links) if (!isWanted(column)) column.role = 'unused';
  };
  keepOnly(({ words }) => !SIDE_TITLE.test(words));
  keepOnly(({ samples }) => samples.some(startsLikeLink));
  // A column may only repeat an earlier one.
  const texts = new Map(
    withRole(columns, 'link')
      .reverse()
      .map((column) => [rows.map((row) => row[column.index]).join('\n'), column]),
  );
  keepOnly((column) => [...texts.values()].includes(column));
  const [first = withRole(columns, 'mirror')[0], ...others] = withRole(columns, 'link');
  if (!first) return;
  first.role = 'link';
  for (const column of others) {
    const pairs = rows.map((row) => [row[first.index] ?? '', row[column.index] ?? '']);
    const filled = pairs.filter((pair) => !pair.some(isBlank));
    // Where rows have one column or the other, each stands in for the other.
    if (filled.slice(0, SAMPLES).every(lookLikeMirrors)) column.role = 'mirror';
  }
  keepOnly((column) => column.words.includes('download'));
}

/** One name on different hosts. */
export function lookLikeMirrors(links: string[]): boolean {
  const urls = links.flatMap((link) => parseUrl(link) ?? []);
  const names = new Set(urls.map(({ href, search }) => fileNameOf(href) + search));
  return names.size === 1 && new Set(urls.map(({ host }) => host)).size === links.length;
}

/** A title that speaks of a file outranks cells that look like files' names, and those a mere `name`. */
function chooseName(columns: Column[]): void {
  const rank = ({ words, samples }: Column): number =>
    (FILE_TITLE.test(words) ? 4 : 0) + (samples.some(looksLikeFileName) ? 2 : 0) + (words === 'name' ? 1 : 0);
  const names = withRole(columns, 'name');
  const path = names.find(({ words }) => PATH_TITLE.test(words) && words !== 'saved path');
  if (path && holdsFolders(path, columns)) path.role = 'folder';
  const best = Math.max(withRole(columns, 'link').length > 1 ? 2 : 0, ...withRole(names, 'name').map(rank));
  for (const column of withRole(names, 'name')) {
    const isInPath =
      path?.role === 'name' && column !== path && path.samples[0]?.endsWith(column.samples[0] ?? '');
    if (rank(column) < best || isInPath) column.role = 'unused';
  }
}

/** Its cells are no files' names, and those stand in another column or in the links, or the cells repeat. */
function holdsFolders({ samples }: Column, columns: Column[]): boolean {
  const areNames = (cells: string[]): boolean => cells.filter(looksLikeFileName).length * 2 >= cells.length;
  const inLinks = (links: Column): string[] =>
    links.samples.map(
      (link) =>
        link
          .replace(/[?#].*/s, '')
          .split('/')
          .at(-1) ?? '',
    );
  return (
    !areNames(samples) &&
    (withRole(columns, 'name').length > 1 ||
      new Set(samples).size < samples.length ||
      withRole(columns, 'link').some((links) => areNames(inLinks(links))))
  );
}

/** Gives each column its column of links, as `fastq_md5` has `fastq_ftp`. Returns what it cannot settle. */
function pair(columns: Column[], rows: string[][]): string | undefined {
  const links = withRole(columns, 'link');
  const stemOf = ({ words }: Column): string[] => words.replace(ROLE_WORDS, '').match(/\S+/g) ?? [];
  for (const column of withRole(columns, 'mirror', 'name', 'checksum', 'size')) {
    const stem = stemOf(column);
    const fitting = links.filter(
      (link) => stem.length > 0 && stem.every((word) => stemOf(link).includes(word)),
    );
    const owners = links.length > 1 ? fitting : links;
    if (owners.length === 1) column.link = owners[0];
    else if (column.role === 'mirror') column.link = links[0];
    else if (column.role === 'size' || links.length === 0) column.role = 'unused';
    else return `There are several columns of links, and “${column.title}” can belong to only one.`;
  }
  for (const link of links) {
    const own = columns.filter((column) => column.link === link);
    const sizes = withRole(own, 'size');
    if (sizes.length > 1) for (const column of sizes) column.role = 'unused';
    const clash =
      clashOf(withRole(own, 'name'), rows, () => '') ??
      clashOf(withRole(own, 'checksum'), rows, (cell) => parseChecksum(cell)?.algorithm);
    if (clash) return clash;
  }
  return undefined;
}

/** Two columns that give one row different values of one kind. */
function clashOf(
  columns: Column[],
  rows: string[][],
  kindOf: (cell: string) => string | undefined,
): string | undefined {
  for (const row of columns.length > 1 ? rows : []) {
    const seen = new Map<string | undefined, Column>();
    for (const column of columns.filter(({ index }) => !isBlank(row[index] ?? ''))) {
      const kind = kindOf(row[column.index] ?? '');
      const other = seen.get(kind);
      if (other && kind !== undefined && row[other.index]?.toLowerCase() !== row[column.index]?.toLowerCase())
        return `Both “${other.title}” and “${column.title}” could be the ${column.role}.`;
      seen.set(kind, column);
    }
  }
  return undefined;
}
