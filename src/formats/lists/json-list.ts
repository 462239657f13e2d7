import type { LinkSet } from './link-set';
import { Manifest } from './tables/manifest';
import { looksLikeFileName } from './tables/manifest-columns';
import { MAX_DEPTH } from '../web/markup';
import { linesOf } from '../text';
import { startsLikeLink } from '../links/typed-link';
import { unusable } from '../unusable';

type Fields = Record<string, unknown>;

export const JSON_MARK = /^\s*(\[\s*)?[[{]\s*"/;

/** One value, or one on each line. Each object with a link is a row, and its fields are the columns. */
export function readJsonList(text: string, found: LinkSet): void {
  const value = parsed(text.trim());
  checkDepth(value, 1);
  const records = recordsIn(value, '', found);
  if (records.length === 0)
    throw unusable('This JSON holds no links. Give each file an object with a "url".');
  const titles = new Map<string, number>();
  const rows = records.map((record) => {
    const row: string[] = [];
    for (const [title, cell] of cellsOf(record, '')) {
      const index = titles.get(title) ?? titles.set(title, titles.size).size - 1;
      row[index] = row[index] ? `${row[index]}\n${cell}` : cell;
    }
    return row;
  });
  const manifest = new Manifest([...titles.keys()], rows, found);
  for (const [index, row] of rows.entries())
    found.attempt(
      () => manifest.read(row),
      () => JSON.stringify(records[index]),
    );
}

function parsed(text: string): unknown {
  const lines = linesOf(text).filter((line) => line.trim());
  const isOneALine = lines.every((line) => /^\s*\{.*\}\s*$/.test(line));
  try {
    return JSON.parse(isOneALine ? `[${lines.join(',')}]` : text);
  } catch (error) {
    throw unusable(
      `This JSON cannot be read (${(error as Error).message}). Correct it, or get a fresh copy.`,
    );
  }
}

function isNested(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

function checkDepth(value: unknown, depth: number): void {
  if (!isNested(value)) return;
  if (depth > MAX_DEPTH)
    throw unusable(`This JSON is nested more than ${MAX_DEPTH} levels deep. Give a plain list of files.`);
  for (const part of Object.values(value)) checkDepth(part, depth + 1);
}

function isLink(value: unknown): boolean {
  return typeof value === 'string' && value.includes('://') && startsLikeLink(value.trim());
}

function holdsLink(value: unknown): boolean {
  return isNested(value) ? Object.values(value).some(holdsLink) : isLink(value);
}

/** Whether a field lists files, as `files` does, and is not a fact about one, as `mirrors` and `links.self` are. */
function listsFiles([key, value]: [string, unknown]): boolean {
  if (looksLikeFileName(key)) return holdsLink(value);
  if (!isNested(value) || /^(mirror|url|uri|source|alt)/i.test(key) || !holdsLink(value)) return false;
  const isList = Array.isArray(value) && (value.some(isNested) || /files|downloads/i.test(key));
  return isList || Object.entries(value).some(listsFiles) || Object.values(value).every(isNested);
}

function recordsIn(value: unknown, key: string, found: LinkSet): Fields[] {
  const named = looksLikeFileName(key) ? { name: key } : {};
  if (!isNested(value))
    return typeof value === 'string' && startsLikeLink(value) ? [{ ...named, url: value }] : [];
  if (Array.isArray(value)) {
    if (named.name) return [{ ...named, url: value }];
    // An array within an array is a row without titles.
    return value.flatMap((item: unknown) =>
      Array.isArray(item) && !item.some(isNested) && !item.every(isLink)
        ? { ...(item as object) }
        : recordsIn(item, '', found),
    );
  }
  const fields = Object.entries(value);
  const isWrapper =
    fields.every(([name, part]) => isNested(part) && (!/^(mirror|url)/i.test(name) || fields.length === 1)) &&
    fields.every(([, part]) => holdsLink(part));
  const lists = isWrapper ? fields : fields.filter(listsFiles);
  if (lists.length === 0) return [{ ...named, ...value }];
  const listed = new Set(lists);
  for (const [name] of fields.filter((field) => !listed.has(field)))
    found.note('Fields not used', `“${name}”`);
  return lists.flatMap(([name, list]) => recordsIn(list, name, found));
}

/** Nested fields get titles such as `checksum.sha256`. An array's values share one. */
function* cellsOf(value: unknown, title: string): Generator<[title: string, cell: string]> {
  if (!isNested(value)) yield [title, String(value ?? '').trim()];
  else
    for (const [key, part] of Object.entries(value))
      yield* cellsOf(part, Array.isArray(value) ? title : title ? `${title}.${key}` : key);
}
