import {
  isBinaryName,
  isDataName,
  isGzipName,
  isHtml,
  isMessage,
  isPageName,
  isProse,
  playlistFormatOf,
  textIn,
} from '../../../formats/files/body-kind';
import { fileNameOf } from '../../../formats/files/file-name';
import { isLoginPage, leadsToSignIn } from '../../../formats/web/sign-in';
import { isArchiveName, promisesFormat, rulesOut } from '../../../formats/files/signature';
import { KiB } from '../../../lib/bytes';
import { isUsers } from '../../../model/checksum';
import { hostOf } from '../../../model/link';
import type { Problem } from '../../../model/problem';
import type { Head } from '../../http/head';
import { ageOf, validatorsOf } from './identity';
import type { Exchange, Verdict } from './verdict';

/** This much of a first reply is looked at. A body without a length that ends within it is small. */
export const FIRST_LOOK = 4 * KiB;
const LARGEST_MESSAGE = 16 * KiB;
/** A text is much smaller than a file when it is this many times smaller, and by at least this many bytes. */
const MUCH_SMALLER = { times: 8, bytes: 200 };
const QUOTED = 200;
/** A script dates its reply with the present, give or take the second that dates count in. */
const JUST_NOW_MS = 2000;

/** Refuses a reply whose body is something other than the file's own bytes. */
export function classifyContent(exchange: Exchange, head: Head): Verdict | undefined {
  const { asked, download, source } = exchange;
  const host = hostOf(source.url);
  const problem = download.version
    ? intruderOf(exchange, head, host)
    : (standInOf(exchange, head, host) ?? shrunkOf(exchange, head, host));
  if (problem) return { kind: problem.kind === 'playlist' ? 'ask' : 'wait', problem };
  // Ranges of an encoded reply count the encoded bytes, which are not the file's.
  const encoded =
    head.encoded && asked ? ({ kind: 'narrow', ceiling: 'whole', encoded: true } as const) : undefined;
  if (!isGzipName(download.name)) return encoded;
  if (head.route === 'relay' || download.given.lenient) return undefined;
  const [first, second] = head.opening;
  const lacksMagic = !asked?.start && second !== undefined && !(first === 0x1f && second === 0x8b);
  const isUnpacked = lacksMagic && (head.encoded || !head.showsAllHeaders);
  return isUnpacked ? { kind: 'ask', problem: { kind: 'unpacked', host } } : encoded;
}

/** A first reply that is plainly not what the name promises is the file only where something says so. */
function standInOf(exchange: Exchange, head: Head, host: string): Problem | undefined {
  const { asked, download, matchesChecksum } = exchange;
  const { given, total, totalConfirmed, key } = download;
  const length = head.total ?? head.length;
  const hasListedSize = totalConfirmed && length === total;
  const isMidway = head.status === 206 && Boolean(asked?.start);
  if (given.lenient || matchesChecksum || hasListedSize || isMidway || key.startsWith('data:'))
    return undefined;
  const name = head.disposition && !given.name ? fileNameOf(key, head.disposition) : download.name;
  if (head.kind && !download.isPart && rulesOut(name, head.kind))
    return { kind: 'other-kind', host, found: head.kind };
  const text = textIn(head.opening);
  if (text === undefined) return undefined;
  const format = playlistFormatOf(text);
  if (format) return { kind: 'playlist', format };
  const isEmpty = head.ended && !head.opening.length;
  return (
    (isEmpty ? nothingInstead(exchange, name) : undefined) ??
    (isPageName(name) ? otherPageOf(exchange, head, text, host) : textInsteadOf(exchange, head, text, name))
  );
}

/** A short text in place of a much larger version is most likely a notice, whatever it says and however it is sent. */
function shrunkOf(exchange: Exchange, head: Head, host: string): Problem | undefined {
  const { asked } = exchange;
  if (head.status === 206 && asked?.start) return undefined;
  const sent = head.ended ? head.opening.length : head.length;
  // A range that does not name the total is the whole file only if it is shorter than what was asked for.
  const isSlice = head.status === 206 && sent === asked?.end;
  const length = head.total ?? (isSlice ? undefined : sent);
  if (length === undefined || !hasShrunk(exchange, length)) return undefined;
  if (length === 0) return { kind: 'other-kind', host, found: 'emptied' };
  const text = textIn(head.opening);
  return text === undefined ? undefined : { kind: 'error-instead', host, text: text.trim().slice(0, QUOTED) };
}

function hasShrunk({ download: { formerSize = 0 }, matchesChecksum }: Exchange, length: number): boolean {
  const { times, bytes } = MUCH_SMALLER;
  return (
    !matchesChecksum && length <= LARGEST_MESSAGE && formerSize >= Math.max(times * length, length + bytes)
  );
}

/** A cache that is still cold says that a file is empty. */
export function nothingInstead(exchange: Exchange, name: string): Problem | undefined {
  const { download, source, matchesChecksum } = exchange;
  if (hasShrunk(exchange, 0)) return { kind: 'other-kind', host: hostOf(source.url), found: 'emptied' };
  const { given, total, totalConfirmed, isPart } = download;
  const mayBeEmpty = given.lenient || matchesChecksum || isPart || (totalConfirmed && total === 0);
  return mayBeEmpty || !promisesFormat(name)
    ? undefined
    : { kind: 'other-kind', host: hostOf(source.url), found: 'nothing' };
}

/** A page was asked for, and this is not the one that was meant. */
function otherPageOf(
  { download, source }: Exchange,
  head: Head,
  text: string,
  host: string,
): Problem | undefined {
  if (!isHtml(text, head.type)) return undefined;
  const { url, opening: bytes, type, charset } = head;
  const nameOf = (link: string): string => fileNameOf(link).replace(/\.\w+$/, '');
  const isElsewhere = nameOf(url) !== nameOf(source.url);
  if (isElsewhere && leadsToSignIn(source.url, url, isLoginPage({ url, bytes, type, charset })))
    return { kind: 'page-instead', host: hostOf(url), page: 'login' };
  // A checksum that came with a pasted page, and is not the page's, is that of a file which it links to.
  const { given, groups } = download;
  return isUsers(given.checksum) && !given.name && !groups.length
    ? { kind: 'page-instead', host }
    : undefined;
}

/** A page or a message, under a name that is not a page's. */
function textInsteadOf(
  { source, now }: Exchange,
  head: Head,
  text: string,
  name: string,
): Problem | undefined {
  const host = hostOf(source.url);
  const length = head.total ?? head.length;
  const isStatic = seemsStatic(head, now);
  // A script that fails after it has sent its headers still calls its error page `disk.iso` or `table.csv`.
  const isAttached = /^\s*attachment/i.test(head.disposition ?? '') && !isBinaryName(name);
  if (isAttached && !isDataName(name)) {
    const { url, opening: bytes } = head;
    const isLogin = !isStatic && isHtml(text, undefined) && isLoginPage({ url, bytes, type: 'text/html' });
    return isLogin ? { kind: 'page-instead', host, page: 'login' } : undefined;
  }
  // A script that dies leaves only the label, and a body that was cut before it showed itself may be a page.
  const labelDecides = (isBinaryName(name) && !isStatic) || (!text && length !== 0);
  // A table's cells may hold tags, and its script may leave the label at `text/html`.
  const label = isAttached && !/^\s*</.test(text) ? undefined : head.type;
  if (isHtml(text, label, isStatic) || (label === 'text/html' && labelDecides))
    return { kind: 'page-instead', host };
  const isSmall = length === undefined ? head.opening.length < FIRST_LOOK : length <= LARGEST_MESSAGE;
  const hasRows = isAttached && text.includes('\n') && /[,;\t]/.test(text);
  const saysSo = text !== '' && isSmall && !hasRows && isMessage(text, name, head.type, isStatic);
  // Text under a `.gz` name may be the file, which the browser has unpacked.
  const mayBeUnpacked = isGzipName(name) && head.route !== 'relay' && (head.encoded || !head.showsAllHeaders);
  const isNeverText = isArchiveName(name) ? !mayBeUnpacked : promisesFormat(name) && !isStatic;
  return saysSo || (isNeverText && isProse(text))
    ? { kind: 'error-instead', host, text: text.trim().slice(0, QUOTED) }
    : undefined;
}

/** Whether it comes from a stored file, and not from a script. Where CORS hides the tag, a served range must do. */
function seemsStatic(head: Head, now: number): boolean {
  return (
    ageOf(head, now) >= JUST_NOW_MS ||
    validatorsOf(head, now).tag !== undefined ||
    (head.status === 206 && !head.range)
  );
}

/** A later reply is held against what the first one was. */
function intruderOf({ asked, download }: Exchange, head: Head, host: string): Problem | undefined {
  const { version, total, name, given } = download;
  const opensAsPage = isHtml(textIn(head.opening) ?? '', undefined);
  const turnedHtml =
    head.type === 'text/html' && version?.type !== 'text/html' && (opensAsPage || head.status === 200);
  const sliceLength = asked && Math.min(asked.end, total ?? Infinity) - asked.start;
  const fits = head.length !== undefined && (head.length === total || head.length === sliceLength);
  const hasValidator = Boolean(head.etag ?? head.lastModified);
  const isUnlike =
    (!hasValidator && (Boolean(version?.lastModified) || head.type !== version?.type)) ||
    (opensAsPage && isBinaryName(name) && !given.lenient);
  const isWholeOfOtherSize = head.status === 200 && !head.range && !fits;
  return turnedHtml || (isWholeOfOtherSize && isUnlike) ? { kind: 'page-instead', host } : undefined;
}
