import { parse as parseContentType } from 'content-type';
import LinkHeader from 'http-link-header';
import { parseDictionary, parseList } from 'structured-headers';
import { hexOf } from '../../lib/bytes';
import type { Digest } from '../../model/checksum';
import { digestOf } from '../checksums/checksum-text';
import { parseContentRange } from './http-range';
import { parseUrl } from '../links/url';

/** Digests of the whole file. Content-Digest and Content-MD5 cover one reply's range, and so are not read. */
export function digestsOf(header: (name: string) => string | undefined): Digest[] {
  if (!header('repr-digest') && !header('digest')) return [];
  const structured = unlessMalformed(() => [...parseDictionary(header('repr-digest') ?? '')]).flatMap(
    ([label, [value]]) =>
      (value instanceof ArrayBuffer && digestOf(hexOf(new Uint8Array(value)), label)) || [],
  );
  const legacy = [...(header('digest') ?? '').matchAll(/([\w-]+)\s*=\s*([^\s,]+)/g)].flatMap(
    ([, label, value = '']) => digestOf(value, label) ?? [],
  );
  return [...structured, ...legacy];
}

interface Headed {
  status: number;
  showsAllHeaders: boolean;
  header(name: string): string | undefined;
}

/** What object stores say of the file that they hold, where that is the file as it is sent. */
export function storedDigestsOf(reply: Headed): Digest[] {
  const value = (name: string): string => reply.header(name)?.trim() ?? '';
  // A page sees `Date` only where it also sees a content encoding. An unpacked body has lost its length.
  const showsEncoding = reply.showsAllHeaders || reply.status === 206 || value('date');
  const isPacked = /gzip|deflate|br|zstd/i.test(value('x-goog-stored-content-encoding'));
  if (!showsEncoding || isPacked || !value('content-length')) return [];
  const { range, total } = parseContentRange(reply.header('content-range')) ?? {};
  const isWhole = range ? range.start === 0 && range.end === total : reply.status === 200;
  // S3 gives a part's checksum for a range, and a checksum of checksums for an upload in parts.
  const ofReply = isWhole && !/composite/i.test(value('x-amz-checksum-type'));
  return [
    digestOf(/\bmd5=([^\s,]+)/.exec(value('x-goog-hash'))?.[1] ?? '', 'md5'),
    digestOf(value('x-ms-blob-content-md5'), 'md5'),
    ...['sha512', 'sha256', 'sha1', 'md5'].flatMap((algorithm) => [
      digestOf(value(`x-checksum-${algorithm}`), algorithm),
      ofReply ? digestOf(value(`x-amz-checksum-${algorithm}`), algorithm) : undefined,
    ]),
  ].filter((digest) => digest !== undefined);
}

/** The mirrors in a Link header (RFC 6249), best first. */
export function duplicatesOf(linkHeader: string, base: string): string[] {
  if (!linkHeader) return [];
  const links = unlessMalformed(() => LinkHeader.parse(withValues(linkHeader)).rel('duplicate'))
    .toSorted((a, b) => (Number(a.pri) || 999_999) - (Number(b.pri) || 999_999))
    .flatMap(({ uri }) => parseUrl(uri, base)?.href ?? []);
  return [...new Set(links)].filter((link) => /^(https?|ftp):/.test(link));
}

/** The parser would take whatever follows a bare parameter, such as `pref`, for part of its name. */
function withValues(linkHeader: string): string {
  const parts = /<[^<>]*>|"[^"]*"|(;\s*[\w-]+)\s*(?=[;,]|$)/g;
  return linkHeader.replace(parts, (part, bare?: string) => (bare ? `${bare}=""` : part));
}

/** Retry-After, or in its form what Hugging Face and GitHub send instead once their limit is used up. */
export function retryAfterOf(header: (name: string) => string | undefined): string | undefined {
  const stated = header('retry-after')?.trim();
  if (stated) return stated;
  const announced = header('ratelimit');
  const limits = announced ? unlessMalformed(() => parseList(announced)) : [];
  const seconds = limits.find(([, parameters]) => parameters.get('r') === 0)?.[1].get('t');
  if (typeof seconds === 'number') return String(seconds);
  const resetAt = header('x-ratelimit-remaining') === '0' && Number(header('x-ratelimit-reset'));
  return resetAt ? new Date(1000 * resetAt).toUTCString() : undefined;
}

export function mediaTypeOf(contentType: string): { type: string; charset?: string } | undefined {
  const { type, parameters } = parseContentType(contentType, { comma: true });
  if (!/^[\w.+-]+\/[\w.+-]+$/.test(type)) return undefined;
  return parameters.charset ? { type, charset: parameters.charset.toLowerCase() } : { type };
}

/** These headers are extras: a broken one is no reason to fail a download. */
function unlessMalformed<Item>(parse: () => Item[]): Item[] {
  try {
    return parse();
  } catch {
    return [];
  }
}
