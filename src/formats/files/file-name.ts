import { decodeExtended, parse } from 'content-disposition';
import filenamify from 'filenamify/browser';
import { urlOf } from '../../model/link';
import { withoutSecrets } from '../links/link-secrets';
import { decodeWords } from 'postal-mime';
import { percentDecoded } from '../links/percent';

/** Disks allow 255; the rest is room for a ` (2)` and the browser's `.crswap`. */
const MAX_NAME_BYTES = 230;
const FALLBACK_NAME = 'download';
/** Most names need no change, and finding that out the long way is slow. Windows reserves `con`, `com1` and their like. */
const PLAIN_NAME = /^(?!(con|prn|aux|nul|com\d|lpt\d)\b)\w([\w.-]{0,99}\w)?$/i;
const INVISIBLE = /[\p{Format}\p{Surrogate}\p{Noncharacter_Code_Point}]/gu;

/** Splits before the extension; `.tar.gz` and its kin count as one. */
export function splitExtension(name: string): [stem: string, extension: string] {
  const extension = /(?<=.)(\.tar)?\.[a-z\d]{1,16}$/i.exec(name)?.[0] ?? '';
  return [name.slice(0, name.length - extension.length), extension];
}

/** One path segment that Windows, macOS and Linux all accept, with its extension kept. */
export function safeName(name: string): string {
  if (PLAIN_NAME.test(name)) return name;
  const visible = name.replace(INVISIBLE, '').trim();
  if (/^[.\s]*$/.test(visible)) return FALLBACK_NAME;
  const [stem, extension] = splitExtension(legal(visible));
  // Disks count bytes, where filenamify counts characters.
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(MAX_NAME_BYTES - extension.length));
  return legal(stem.slice(0, read) + extension);
}

/** The name that the server gives the file, else the last part of its link. */
export function fileNameOf(url: string, contentDisposition?: string): string {
  const given = contentDisposition && dispositionName(contentDisposition);
  return safeName(given || linkName(urlOf(url.includes('=') ? withoutSecrets(url) : url)));
}

function legal(name: string): string {
  return filenamify(name, { replacement: '_', maxLength: Infinity });
}

function dispositionName(header: string): string | undefined {
  // Some servers leave out the leading "attachment;". The parser would pass over a quoted `filename*`.
  const { filename = '', 'filename*': extended = '' } = parse(`;${header}`, { extended: false }).parameters;
  const name = decodeExtended(extended) || decodeWords(percentDecoded(asUtf8(filename)));
  return name.split(/[/\\]/).at(-1);
}

/** Servers put raw UTF-8 in this header, which arrives as one character for each byte. Other bytes are Latin-1. */
function asUtf8(value: string): string {
  return value.replace(/[\x80-\xff]+/g, (run) => {
    const decoded = percentDecoded(escape(run));
    return decoded.includes('%') ? run : decoded;
  });
}

function linkName(url: Readonly<URL>): string {
  if (url.protocol === 'data:') return FALLBACK_NAME;
  return percentDecoded(url.pathname.split('/').findLast(Boolean) ?? url.hostname);
}
