import { parse as parseContentType } from 'content-type';
import LinkHeader from 'http-link-header';
import { parseDictionary, parseList } from 'structured-headers';
import { hexOf } from '../model/bytes';
import type { Digest } from '../model/checksum';
import { digestOf } from './checksum-text';
import { parseUrl } from './url';

/** Digests of the whole file. Content-Digest and Content-MD5 cover one reply's range, and so are not read. */
export function digestsOf(header: (name: string) => string | undefined): Digest[] {
  const structured = unlessMalformed(() => [...parseDictionary(header('repr-digest') ?? '')]).flatMap(
    ([label, [value]]) =>
      (value instanceof ArrayBuffer && digestOf(hexOf(new Uint8Array(value)), label)) || [],
  );
  const legacy = [...(header('digest') ?? '').matchAll(/([\w-]+)\s*=\s*([^\s,]+)/g)].flatMap(
    ([, label, value = '']) => digestOf(value, label) ?? [],
  );
  return [...structured, ...legacy];
}

/** The mirrors in a Link header (RFC 6249), best first. */
export function duplicatesOf(linkHeader: string, base: string): string[] {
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
  const limits = unlessMalformed(() => parseList(header('ratelimit') ?? ''));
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
