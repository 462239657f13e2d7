import { looksLikeHash } from '../../checksums/checksum-text';
import { linksInCell } from '../line-links';
import type { LinkSet } from '../link-set';
import { cleaned, type ListEntry } from '../list-entries';
import { Manifest } from './manifest';
import { looksLikeFileName } from './manifest-columns';
import { isCommand } from '../shell-command';
import { cellsOf, headerOf, split, type Header } from './table-row';
import { startsLikeLink } from '../../links/typed-link';
import { unusable } from '../../unusable';

interface Table {
  header?: Header & { text: string };
  rows: string[][];
  manifest?: Manifest;
  /** Its header has gone back in the box, above its first bad row. */
  headerReturned?: boolean;
}

export interface Row {
  table: Table;
  cells: string[];
}

const HASH_IN_TEXT = /(?<=^|[\s(])(?:(?:md5|sha-?\d+)(?:sum)?[:= ] {0,3})?[\da-f]{24,}(?=$|[\s).,])/gi;

/** Finds the tables among lines. A header, and the titles above it, have no cells. */
export function rowsIn(
  entries: ListEntry[],
  isScript: boolean,
  found: LinkSet,
): Map<ListEntry, Row | 'header'> {
  const rows = new Map<ListEntry, Row | 'header'>();
  /** Rows without a header belong together where their links stand in the same places. */
  const byShape = new Map<string, Table>();
  let titled: Table | undefined;
  let titles: ListEntry[] | undefined = [];
  for (const [index, entry] of entries.entries()) {
    const { head, options, text } = entry;
    const line = text.includes('\t') ? text.replace(/[^\t]+/g, cleaned) : head;
    if (options.length > 0 || (!titled && isCommand(head))) continue;
    const hasLink = head.includes('://');
    // Within a table, a row that has lost its link is no new header.
    const header =
      hasLink || isScript ? undefined : headerOf(line, titled?.rows.length ? '' : entries[index + 1]?.text);
    if (header) {
      for (const title of titles?.splice(0) ?? []) {
        rows.set(title, 'header');
        found.note('Taken as a title', `“${title.head}”`);
      }
      rows.set(entry, 'header');
      titled = { header: { ...header, text }, rows: [] };
      continue;
    }
    // A title may name its source: `From https://example.org/about`.
    if (startsLikeLink(head) || (hasLink && (titled ?? cellsWithoutHeader(line))) || titled?.rows.length)
      titles = undefined;
    titles?.push(entry);
    let table = titled;
    let cells = titled?.header && cellsUnder(titled.header, line);
    if (!cells) {
      cells = cellsWithoutHeader(line);
      if (!cells || (isScript && !cells.some(looksLikeHash))) continue;
      const shape = cells.map((cell) => Number(startsLikeLink(cell))).join('');
      byShape.set(shape, (table = byShape.get(shape) ?? { rows: [] }));
    }
    if (!table) continue;
    if (cells.length <= (table.header?.titles.length ?? Infinity)) table.rows.push(cells);
    rows.set(entry, { table, cells });
  }
  return rows;
}

export function readRow({ text }: ListEntry, { table, cells }: Row, found: LinkSet): void {
  const { header } = table;
  const manifest = (table.manifest ??= new Manifest(header?.titles, table.rows, found));
  found.attempt(
    () => {
      if (header && cells.length > header.titles.length)
        throw unusable(
          `The row “${text.slice(0, 60)}” has ${cells.length} cells, and its header ${header.titles.length}. Put quotes around any cell that holds “${header.separator}”.`,
        );
      manifest.read(cells);
    },
    () => {
      const lead = header && !table.headerReturned ? `${header.text}\n` : '';
      table.headerReturned = true;
      return lead + text;
    },
  );
}

function cellsUnder({ separator, titles }: Header, line: string): string[] | undefined {
  const cells = split(line, separator);
  while (cells.length > titles.length && !cells.at(-1)) cells.pop();
  if (cells.length === titles.length) return titles.length > 1 ? cells : undefined;
  // A link on a line of its own may stand among the rows.
  const isBareLink =
    startsLikeLink(line) && !cells.some(looksLikeHash) && !/url|uri|link/i.test(titles[0] ?? '');
  return cells.length === 1 || titles.length === 1 || isBareLink ? undefined : cells;
}

/** The cells of a line that says something of its link. */
function cellsWithoutHeader(line: string): string[] | undefined {
  const parted = cellsOf(line);
  const cells = parted.length > 1 ? parted : cellsBetweenSpaces(line);
  const others = cells.filter((cell) => cell && !startsLikeLink(cell));
  const isRow =
    cells.some((cell) => /^\S+$|^\w+:\/\//.test(cell) && startsLikeLink(cell)) &&
    !others.some((cell) => cell.includes('://'));
  return isRow && others.length > 0 ? cells : undefined;
}

/** `HASH  link`, `name link HASH` or `link name`. The link and the name may have spaces of their own. */
function cellsBetweenSpaces(line: string): string[] {
  if (!/\s/.test(line)) return [];
  const hashes = line.match(HASH_IN_TEXT) ?? [];
  const rest = line.replace(HASH_IN_TEXT, '').trim();
  const [link, ...more] = linksInCell(rest);
  if (!link || more.length > 0 || !rest.includes(link)) return [];
  const beside = rest.split(link).map((text) => text.replace(/^[-=>\s:*()]+|[-=>\s:(]{1,9}$/g, ''));
  const words = beside.flatMap((text) => text.split(/ (?=\d+$)|(?<=^\d+) /)).filter(Boolean);
  // A sentence may end in a file's name too.
  const [name = '', ...other] = words
    .map((text) => (looksLikeFileName(text) && (hashes.length > 0 || !/\s/.test(text)) ? text : ''))
    .filter(Boolean);
  const unused = words.filter((text) => text !== name).join(' ');
  return hashes.length > 0 || (name && other.length === 0 && !unused) ? [link, name, unused, ...hashes] : [];
}
