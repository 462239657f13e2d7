import { dsvFormat } from 'd3-dsv';
import { looksLikeHash } from '../../checksums/checksum-text';
import { LINK_TITLE, wordsOf } from './manifest-columns';
import { LINK_START, startsLikeLink } from '../../links/typed-link';

/** A row such as `name;url;size`. */
export interface Header {
  separator: string;
  titles: string[];
}

const SEPARATORS = ['\t', ';', ',', '|'];
const FORMATS = new Map(SEPARATORS.map((separator) => [separator, dsvFormat(separator)]));
/** A separator that touches a quote or the start of a link, unless that is inside another link's query. */
const BESIDE_CELL = new RegExp(`^[^?]*?([,;|]) *"?${LINK_START}|"([,;|])|([,;|])(?: +|")${LINK_START}`, 'i');
/** A number after a file's name: `a.zip,1200`. Anything else there may be part of the link, as in `a.pdf;jsessionid=1`. */
const BEFORE_NUMBER = /^[^?#\s]+\.[a-z][a-z\d]{1,11}([,;|]) ?\d[\d.-]*(?: ?[kmgt]?i?b)?(?:\1|$)/i;
/** A hash as a cell of its own, or a second file's name after the first: `a.zip,b.zip`. */
const BEFORE_HASH_OR_NAME =
  /([,;|]) ?(?:\w{3,6}:)?[\da-f]{32,128}(?:\1|$)|^[^?#\s,;|]+\/[^?#\s,;|/]+\.[a-z][a-z\d]{1,3}([,;|])[^/=?,;|]+\.[a-z][a-z\d]{1,3}$/;

/** A line without links is a header if it has a title for links, or as many cells as the row of links below it. */
export function headerOf(line: string, below = ''): Header | undefined {
  const headers = SEPARATORS.map((separator) => ({
    separator,
    titles: split(line.replace(/^# ?/, ''), separator),
  }));
  const [header] = headers.sort((a, b) => b.titles.length - a.titles.length);
  const filled = header?.titles.filter(Boolean) ?? [];
  if (
    !header ||
    filled.some((title) => startsLikeLink(title) || title.includes('://') || looksLikeHash(title))
  )
    return undefined;
  const isLinkTitle = (title: string): boolean => LINK_TITLE.test(wordsOf(title));
  if (filled.length < 2)
    return /^(url|uri|link)s?$/i.test(filled[0] ?? '')
      ? { ...header, separator: header.titles.length > 1 ? header.separator : '\t' }
      : undefined;
  // A sentence has commas too: "Links, in order". Its words are followed by a space.
  if (header.separator === ',' && filled.length === 2 && /^[^,]*, [^,]* |^\S+ \S+ [^,]*, /.test(line))
    return undefined;
  const cells = split(below, header.separator);
  const fitsBelow = cells.length === header.titles.length && cells.some(startsLikeLink);
  return filled.some(isLinkTitle) || fitsBelow ? header : undefined;
}

/** `#name<tab>url`, as many scientific tables have it. */
export function isCommentedHeader(line: string): boolean {
  return line.startsWith('#') && !/, /.test(line) && (headerOf(line)?.titles.length ?? 0) > 1;
}

/** The cells of a line without a header; one, if it is no table's row. */
export function cellsOf(line: string): string[] {
  if (/^data:/i.test(line)) return [line];
  if (/^'[^']*'( +'[^']*')+$|^"[^"]*"( +"[^"]*")+$/.test(line)) return line.slice(1, -1).split(/' +'|" +"/);
  const edge =
    BESIDE_CELL.exec(line) ?? BEFORE_NUMBER.exec(line) ?? listOfLinks(line) ?? BEFORE_HASH_OR_NAME.exec(line);
  const separator = line.includes('\t') ? '\t' : edge?.slice(1).find(Boolean);
  return separator ? split(line, separator) : [line];
}

/** `…?id=1,https://…` is two links where both are of one host, and otherwise one that names the other. */
function listOfLinks(line: string): string[] | undefined {
  const [whole, origin, separator] = /^(\w+:\/\/[^/]+\/).*?([,;|])\1/.exec(line) ?? [];
  return whole && origin && separator ? [whole, separator] : undefined;
}

export function split(line: string, separator: string): string[] {
  // The parser knows a quote only right after a separator.
  const tight =
    line.includes(' "') && !`${separator}${line}`.includes(`${separator}"`)
      ? line.replaceAll(`${separator} "`, `${separator}"`)
      : line;
  return (FORMATS.get(separator)?.parseRows(tight)[0] ?? []).map((cell) => cell.trim());
}
