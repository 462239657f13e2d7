import {
  isBinaryName,
  isGzipName,
  isHtml,
  isMessage,
  isPageName,
  playlistFormatOf,
  textIn,
} from '../../../formats/body-kind';
import { fileNameOf } from '../../../formats/file-name';
import { KiB } from '../../../model/bytes';
import { hostOf } from '../../../model/link';
import type { Problem } from '../../../model/problem';
import type { Head } from '../../http/head';
import { ageOf, validatorsOf } from './identity';
import type { Exchange, Verdict } from './verdict';

/** This much of a first reply is looked at. A body without a length that ends within it is small. */
export const FIRST_LOOK = 4 * KiB;
const LARGEST_MESSAGE = 16 * KiB;
const QUOTED = 200;
/** A script dates its reply with the present, give or take the second that dates count in. */
const JUST_NOW_MS = 2000;

/** Refuses a reply whose body is something other than the file's own bytes. */
export function classifyContent(exchange: Exchange, head: Head): Verdict | undefined {
  const { asked, download, source } = exchange;
  const host = hostOf(source.url);
  const problem = download.version ? intruderOf(exchange, head, host) : standInOf(exchange, head, host);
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

/** A first reply that is a page, a message or a playlist is the file only where something says so. */
function standInOf(
  { asked, download, matchesChecksum, now }: Exchange,
  head: Head,
  host: string,
): Problem | undefined {
  const { given, total, totalConfirmed, url } = download;
  const length = head.total ?? head.length;
  const hasListedSize = totalConfirmed && length === total;
  const text = textIn(head.opening);
  const isMidway = head.status === 206 && Boolean(asked?.start);
  if (
    given.lenient ||
    matchesChecksum ||
    hasListedSize ||
    isMidway ||
    text === undefined ||
    url.startsWith('data:')
  )
    return undefined;
  const format = playlistFormatOf(text);
  if (format) return { kind: 'playlist', format };
  const name = head.disposition && !given.name ? fileNameOf(url, head.disposition) : download.name;
  // A script that fails after it has sent its headers still calls its error page `disk.iso`.
  if (/^\s*attachment/i.test(head.disposition ?? '') && !isBinaryName(name)) return undefined;
  const isStatic = seemsStatic(head, now);
  // A script that dies leaves only the label, and a body that was cut before it showed itself may be a page.
  const labelDecides = (isBinaryName(name) && !isStatic) || (!text && length !== 0);
  const mayBePage = isHtml(text, head.type, isStatic) || (head.type === 'text/html' && labelDecides);
  if (mayBePage) return isPageName(name) ? undefined : { kind: 'page-instead', host };
  const isSmall = length === undefined ? head.opening.length < FIRST_LOOK : length <= LARGEST_MESSAGE;
  return text && isSmall && !isPageName(name) && isMessage(text, name, head.type, isStatic)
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
