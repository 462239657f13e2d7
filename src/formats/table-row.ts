import { dsvFormat } from 'd3-dsv';
import { LINK_START } from './typed-link';

/** What a title row, such as `name;url;size`, says of the lines below it. */
export interface Table {
  separator: string;
  columns: number;
}

const LINK_TITLE = /^(\w+[ _-])?\w*(url|uri|link|href|address)s?$/i;
/** A separator that touches a quote or the start of a link, unless that is inside another link's query. */
const BESIDE_CELL = new RegExp(`^[^?]*?([,;|]) *"?${LINK_START}|"([,;|])|([,;|])(?: +|")${LINK_START}`, 'i');
/** A number after a file's name: `a.zip,1200`. Anything else there may be part of the link, as in `a.pdf;jsessionid=1`. */
const BEFORE_NUMBER = /^[^?#\s]+\.[a-z][a-z\d]{1,11}([,;|]) ?\d[\d.-]*(?: ?[kmgt]?i?b)?(?:\1|$)/i;

export function tableOf(line: string): Table | undefined {
  const separator = /[,;|\t]/.exec(line)?.[0];
  const titles = separator ? split(line, separator) : [];
  // A sentence has commas too: "Links, in order". Its words are followed by a space.
  const isSentence = separator === ',' && titles.length === 2 && /^[^,]*, [^,]* /.test(line);
  const namesLinks = titles.some((title) => LINK_TITLE.test(title));
  return separator && namesLinks && !isSentence ? { separator, columns: titles.length } : undefined;
}

/** The line's cells; one, if it is no table's row. */
export function cellsOf(line: string, table?: Table): string[] {
  const row = table && split(line, table.separator);
  if (row && row.length === table.columns) return row;
  const edge = BESIDE_CELL.exec(line) ?? BEFORE_NUMBER.exec(line) ?? listOfLinks(line);
  const separator = line.includes('\t') ? '\t' : edge?.slice(1).find(Boolean);
  return separator ? split(line, separator) : [line];
}

/** `…?id=1,https://…` is two links where both are of one host, and otherwise one that names the other. */
function listOfLinks(line: string): string[] | undefined {
  const [whole, origin, separator] = /^(\w+:\/\/[^/]+\/).*?([,;|])\1/.exec(line) ?? [];
  return whole && origin && separator ? [whole, separator] : undefined;
}

function split(line: string, separator: string): string[] {
  return (dsvFormat(separator).parseRows(line)[0] ?? []).map((cell) => cell.trim());
}
