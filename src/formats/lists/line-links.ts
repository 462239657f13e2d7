import { find } from 'linkifyjs';
import { cellsOf } from './tables/table-row';
import { HANDLER_SCHEMES, LINK_START, startsLikeLink } from '../links/typed-link';

const SCHEME = new RegExp(String.raw`\b${LINK_START}`, 'i');
const HANDLER_LINKS = new RegExp(String.raw`\b(?:${HANDLER_SCHEMES})://[^\s"')]*[^\s"').,;:]`, 'gi');
const BULLET = /^(?:[-*•–>]|\d+[.)])\s+/;
const WRAPPED = /^(?:<([^<>]+)>|["“]([^"“”]+)["”]|['‘]([^‘’]+)['’]|`([^`]+)`)[,;]?$/;
/** Markup, and the punctuation of scripts without spaces, which would otherwise pass for part of a link. */
const LINK_ENDERS = /[<>`。，、；：！？「」【】]|\[\/?(?:url|code|b)\]|\*\*/gi;
const EXTENSION = String.raw`\.(?:7z|3gp|[a-z][a-z\d]{1,11})`;
const PUNCTUATED = new RegExp(`(?<=${EXTENSION})[.;。，、；]$|,$`);
const FINISHED = new RegExp(`${EXTENSION}[.,;:]?$|\\?`);

/** The links in one line, as they were typed. */
export function linksInLine(line: string): string[] {
  return /^data:/i.test(line) ? [line] : cellsOf(line).flatMap(linksInCell);
}

export function linksInProse(text: string): string[] {
  // Finding links is slow, and most text has none.
  if (!/[/]|www\./i.test(text)) return [];
  const plain = text.replace(LINK_ENDERS, ' ');
  const found = find(plain.replace(HANDLER_LINKS, ' '), 'url').map(({ value }) => value);
  return [...found.filter(startsLikeLink), ...(plain.match(HANDLER_LINKS) ?? [])];
}

export function linksInCell(cell: string): string[] {
  const item = cell.replace(BULLET, '');
  const wrapped = WRAPPED.exec(item)?.slice(1).find(Boolean);
  const text = wrapped?.trim() ?? item;
  if (!startsLikeLink(text)) return linksInProse(text);
  const [first = '', ...rest] = text.split(/\s+/);
  if (rest.length === 0) return [text.replace(PUNCTUATED, '')];
  const isOneLink = !SCHEME.test(rest.join(' ')) && (wrapped || runsOn(first, rest));
  // After a space, `#` is part of a name: `track #1.mp3`.
  if (isOneLink) return [text.replaceAll(' #', ' %23')];
  return [first, ...rest].flatMap((word) =>
    startsLikeLink(word) ? word.replace(/[.,;:!]$/, '') : linksInProse(word),
  );
}

/** Tells `…/Annual report.pdf` from `…/report.pdf is the new one`. */
function runsOn(first: string, rest: string[]): boolean {
  const hasPath = /[^/]\/[^/]/.test(first);
  const isFinished = FINISHED.test(first) || rest[0] === '#';
  // An S3 key is printed raw, and its first word alone would be a prefix of other keys.
  const looksLikePath =
    /^s3:/i.test(first) ||
    /\.(7z|[a-z][a-z\d]{0,11}|\d{3})([?#]\S*)?$|[^\s\d]\/(\S|$)|\S\/([^\s\d]|$)/i.test(rest.join(' '));
  return hasPath && !isFinished && looksLikePath;
}
