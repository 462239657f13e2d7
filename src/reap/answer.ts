import type { CreateHasher, Reply } from '../engine/ports';
import { fileNameOf } from '../formats/file-name';
import { extensionOf, hasFileName, isChosenType, isSurelyFile } from '../formats/file-types';
import { kindOfType } from '../formats/page-links';
import { mediaTypeOf } from '../formats/reply-headers';
import { parseUrl } from '../formats/url';
import { joinBytes, MiB, type Bytes } from '../model/bytes';
import { checksumOf, isWhole, type Download } from '../model/download';
import { hostOf, keyOf } from '../model/link';
import { ProblemError } from '../model/problem';
import { MAX_PAGE_BYTES, type Address, type ReapOptions, type SkipReason } from '../model/reap';
import { readUpTo, skim } from './body';
import { MAX_SITEMAP_BYTES, mayHoldLinks } from './discover';
import { isSameByHead } from './freshness';
import { reasonToDrop } from './scope';

/** A larger file is left to the queue, where it is fetched in ranges and can resume. */
export const SMALL_FILE_BYTES = MiB;

/** What an address's first reply comes to. */
export type Answer =
  | { kind: 'same' }
  | { kind: 'moved'; to: string }
  | { kind: 'unwanted'; reason: SkipReason }
  | { kind: 'large' }
  | { kind: 'cut'; error: unknown; keep: boolean; isDocument: boolean }
  | { kind: 'body'; reply: Reply; bytes: Bytes; type?: string; charset?: string; keep: boolean };

export interface Asking {
  address: Address;
  options: ReapOptions;
  copy?: Download;
  createHasher: CreateHasher;
}

/** A file is kept under the address that was linked, wherever it is served from. A page's links need its real one. */
export function followsRedirects({ url, role }: Address, options: ReapOptions): boolean {
  const { pathname } = new URL(url);
  const isFile = isSurelyFile(pathname) || (hasFileName(pathname) && isChosenType(options, pathname));
  return role === 'robots' || role === 'picked' || (isFile && extensionOf(pathname) !== 'css');
}

/** Reads as much of the reply as deciding needs, and stores nothing. */
export async function answerOf(asking: Asking, reply: Reply): Promise<Answer> {
  const { address, options, copy } = asking;
  if (reply.status === 304 && copy) return drained(reply, { kind: 'same' });
  if (reply.status >= 300) return drained(reply, { kind: 'moved', to: targetOf(reply) });
  if (reply.status !== 200 && reply.status !== 203)
    throw new ProblemError({ kind: 'refused', host: hostOf(address.url), status: reply.status });
  if (reply.url !== address.url && !followsRedirects(address, options))
    return { kind: 'moved', to: keyOf(reply.url) };

  const { type, charset } = mediaTypeOf(reply.header('content-type') ?? '') ?? {};
  const length = /^\d+$/.test(reply.header('content-length') ?? '')
    ? Number(reply.header('content-length'))
    : undefined;
  if (kindOfType(type) === 'html' && address.role !== 'robots' && address.role !== 'sitemap') {
    if (address.role === 'download') return { kind: 'unwanted', reason: 'scope' };
    // A session that has run out turns every file into the login page.
    const wasFile = copy?.version !== undefined && kindOfType(copy.version.type) !== 'html';
    if (wasFile || reply.url !== address.url)
      throw new ProblemError({ kind: 'page-instead', host: hostOf(address.url) });
  }
  const file = { name: fileNameOf(address.url, reply.header('content-disposition')), type };
  const reasonAt = (size?: number): SkipReason | undefined => reasonNotToKeep(asking, { ...file, size });
  const isPage = Boolean(kindOfType(type));
  const isDocument = mayHoldLinks(address.role, type);
  const unwanted = reasonAt(length);
  if (unwanted && !isDocument) return { kind: 'unwanted', reason: unwanted };

  const isSitemap = address.role === 'sitemap';
  const limit = isPage ? MAX_PAGE_BYTES : isSitemap ? MAX_SITEMAP_BYTES : SMALL_FILE_BYTES;
  try {
    const opening =
      (length ?? 0) > limit ? { parts: [], size: 0, whole: false } : await readUpTo(reply, limit);
    if (opening.whole) {
      const reason = reasonAt(opening.size);
      if (reason && !isDocument) return { kind: 'unwanted', reason };
      return { kind: 'body', reply, bytes: joinBytes(opening.parts), type, charset, keep: !reason };
    }
    if (isPage || isSitemap) return { kind: 'unwanted', reason: 'giant' };
    if (unwanted) return { kind: 'unwanted', reason: unwanted };

    const same = copy && isSameByHead(copy, reply, length);
    const checksum = copy && checksumOf(copy);
    const sha256 = copy?.sha256 ?? (checksum?.algorithm === 'sha256' ? checksum.hex : undefined);
    // Of a partial file, the queue's overlaps are the better judge.
    const goesOn = copy && !sha256 && !isWhole(copy) && copy.status.problem?.kind !== 'changed';
    if (same ?? goesOn) return { kind: 'same' };
    const hasher = same === undefined && sha256 ? await asking.createHasher('sha256') : undefined;
    const toCompare = hasher ? (copy?.total ?? 0) : 0;
    const toMeasure = length === undefined ? options.maxBytes || options.minBytes : 0;
    const size = await skim(reply, opening, Math.max(toCompare, toMeasure) || -1, hasher);
    if (hasher && size === copy?.total && hasher.digest() === sha256) return { kind: 'same' };
    const reason = toMeasure ? reasonAt(size) : undefined;
    return reason ? { kind: 'unwanted', reason } : { kind: 'large' };
  } catch (error) {
    return { kind: 'cut', error, keep: !unwanted, isDocument };
  }
}

function reasonNotToKeep(
  { address, options }: Asking,
  file: { name: string; type?: string; size?: number },
): SkipReason | undefined {
  const { role } = address;
  const kind = kindOfType(file.type);
  if (role === 'robots' || role === 'sitemap')
    // Many servers answer any unknown address with a page. Only the start's own robots.txt is part of the site.
    return options.purpose === 'mirror' && !kind && (role === 'sitemap' || address.depth === 0)
      ? undefined
      : 'type';
  if (kind && options.purpose === 'mirror') return undefined;
  const isAskedFor = role === 'picked' || (isChosenType(options, file.name) && !isSurelyFile(file.name));
  return kind === 'html' && !isAskedFor ? 'type' : reasonToDrop(options, address, file);
}

function targetOf(reply: Reply): string {
  // Header bytes arrive as Latin-1; escaping them keeps a UTF-8 path as the host wrote it.
  const location = reply
    .header('location')
    ?.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = location === undefined ? undefined : parseUrl(location, reply.url);
  if (url && /^(https?|ftp):$/.test(url.protocol)) return keyOf(url.href);
  throw new ProblemError({ kind: 'bad-redirect', host: hostOf(reply.url) });
}

/** A reply that is read to its end leaves its connection open for the next. */
async function drained(reply: Reply, answer: Answer): Promise<Answer> {
  await readUpTo(reply, SMALL_FILE_BYTES).catch(() => undefined);
  return answer;
}
