import { dsvFormat } from 'd3-dsv';
import { find } from 'linkifyjs';
import { startsLikeLink } from './typed-link';

const SCHEME = /\b(?:https?|ftp|s3|hf):\/\//i;
const BULLET = /^(?:[-*•–>]|\d+[.)])\s+/;
const WRAPPED = /^(?:<([^<>]+)>|["“]([^"“”]+)["”]|['‘]([^‘’]+)['’]|`([^`]+)`)[,;]?$/;
/** A separator that touches the start of a link or a quote, or follows a file's extension. */
const CELL_EDGE =
  /([,;|]) *"?(?:https?|ftp|s3|hf):\/\/|"([,;|])|^[^/?#\s]*\/+[^/?#\s]+\/[^?#\s]*?\.[a-z][a-z\d]{1,4}([,;|])(?![^\s,;|]*\/)/i;

/** The separator of a table's title row, such as `name;url;size`. */
export function separatorOfTitles(line: string): string | undefined {
  const separator = /[,;|\t]/.exec(line)?.[0];
  const hasLinkTitle = /(^|[,;|\t])[ "]*[\w ]{0,20}(url|link|href|address)s?[ "]*([,;|\t]|$)/i.test(line);
  return hasLinkTitle ? separator : undefined;
}

/** The links in one line, as they were typed. `separator` is that of the table which the line is known to be in. */
export function linksInLine(line: string, separator?: string): string[] {
  if (/^data:/i.test(line)) return [line];
  const delimiter = separator ?? (line.includes('\t') ? '\t' : separatorIn(line));
  const cells = delimiter ? (dsvFormat(delimiter).parseRows(line)[0] ?? []) : [line];
  return cells.flatMap((cell) => linksInCell(cell.trim()));
}

export function linksInProse(text: string): string[] {
  // Finding links is slow, and most text has none.
  if (!/[/]|www\./i.test(text)) return [];
  return find(text, 'url')
    .map(({ value }) => value)
    .filter(startsLikeLink);
}

function separatorIn(line: string): string | undefined {
  return CELL_EDGE.exec(line)?.slice(1).find(Boolean);
}

function linksInCell(cell: string): string[] {
  const item = cell.replace(BULLET, '');
  const wrapped = WRAPPED.exec(item)?.slice(1).find(Boolean);
  const text = wrapped?.trim() ?? item;
  if (!startsLikeLink(text)) return linksInProse(text);
  const [first = '', ...rest] = text.split(/\s+/);
  if (rest.length === 0) return [text.includes('?') ? text : text.replace(/(?<=\.\w{2,5})[.,;]$/, '')];
  if (!SCHEME.test(rest.join(' ')) && (wrapped || runsOn(first, rest))) return [text];
  return [first, ...rest].flatMap((word) =>
    startsLikeLink(word) ? word.replace(/[.,;:!]$/, '') : linksInProse(word),
  );
}

/** Tells `…/Annual report.pdf` from `…/report.pdf is the new one`. */
function runsOn(first: string, rest: string[]): boolean {
  const hasPath = /[^/]\/[^/]/.test(first);
  const isFinished = /\.[a-z][a-z\d]{1,3}[.,;:]?$|\?/.test(first) || rest[0]?.startsWith('#');
  // An S3 key is printed raw, and its first word alone would be a prefix of other keys.
  const looksLikePath = /^s3:/i.test(first) || /\.[a-z\d]{1,5}([?#]\S*)?$|\S\/(\S|$)/i.test(rest.join(' '));
  return hasPath && !isFinished && looksLikePath;
}
