import type { Reply } from '../../engine/ports';
import { headOf, readUpTo } from '../../engine/reply';
import { isBinaryName, isGzipName, isHtml, textIn } from '../../formats/files/body-kind';
import { fileNameOf } from '../../formats/files/file-name';
import { extensionOf, hasFileName, isChosenType, isSurelyFile } from '../../formats/files/file-types';
import { kindOfType } from '../../formats/web/page-links';
import { digestsOf } from '../../formats/http/reply-headers';
import { parseLocation } from '../../formats/links/url';
import { MiB, sha256Of, type Bytes } from '../../lib/bytes';
import { hostOf, keyOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import { MAX_PAGE_BYTES, type ReapOptions } from '../../model/jobs/reap';
import type { Address, Copy, FileFacts, SkipReason } from '../../model/jobs/reap-address';
import { MAX_SITEMAP_BYTES, mayHoldLinks, type Document } from './links/discover';
import { problemInBytes } from './small-file';
import { validatorsOf } from './freshness';
import { reasonNotToKeep } from './links/scope';

/** A larger file is left to the queue, where it is fetched in ranges and can resume. */
export const SMALL_FILE_BYTES = MiB;
/** A page is asked for whole this many times before the queue gets it, since few pages can resume. */
const WHOLE_TRIES = 2;
const OPENS_WITH_TAG = /^\s*<(h[1-6]|p|b|br|div|center|pre)[\s/>]/i;

/** What an address's first reply comes to. */
export type Finding =
  | { kind: 'not-modified' }
  | { kind: 'moved'; to: string }
  | { kind: 'unwanted'; reason: SkipReason }
  | { kind: 'for-queue'; facts: FileFacts }
  | { kind: 'whole'; copy: Copy; bytes: Bytes; url: string };

interface Asked {
  address: Address;
  options: ReapOptions;
  failures: number;
  now: number;
}

/** A file is kept under the address that was linked, wherever it is served from. A page's links need its real one. */
export function followsRedirects({ url, role }: Address, options: ReapOptions): boolean {
  const { pathname } = new URL(url);
  const isFile = isSurelyFile(pathname) || (hasFileName(pathname) && isChosenType(options, pathname));
  return role === 'robots' || role === 'picked' || (isFile && !/^(css|m?js)$/.test(extensionOf(pathname)));
}

/** Reads as much of the reply as deciding needs, and stores nothing. */
export async function readReply({ address, options, failures, now }: Asked, reply: Reply): Promise<Finding> {
  const { url, role } = address;
  const host = hostOf(url);
  if (reply.status === 304) return drained(reply, { kind: 'not-modified' });
  if (reply.status >= 300) return drained(reply, { kind: 'moved', to: targetOf(reply) });
  if (reply.status !== 200 && reply.status !== 203)
    throw new ProblemError({ kind: 'refused', host, status: reply.status });
  if (reply.url !== url && !followsRedirects(address, options))
    return { kind: 'moved', to: keyOf(reply.url) };

  const head = headOf(reply);
  const { type, charset, length } = head;
  const size = head.encoded ? undefined : length;
  const name = kindOfType(type) ? undefined : nameOf(url, reply);
  const facts = { size, name, type, charset, ...validatorsOf(head, now), direct: reply.route === 'direct' };
  if (kindOfType(type) === 'html' && role !== 'robots' && role !== 'sitemap') {
    if (role === 'download') return { kind: 'unwanted', reason: 'scope' };
    // A session that has run out turns every file into the login page.
    const wasFile = address.before && address.copy && kindOfType(address.copy.type) !== 'html';
    if (wasFile || reply.url !== url || promisesFile(address))
      throw new ProblemError({ kind: 'page-instead', host });
  }
  const isDocument = mayHoldLinks(options, address, type);
  const unwanted = reasonNotToKeep(options, address, facts);
  if (unwanted && !isDocument) return { kind: 'unwanted', reason: unwanted };

  const limit = role === 'sitemap' ? MAX_SITEMAP_BYTES : isDocument ? MAX_PAGE_BYTES : SMALL_FILE_BYTES;
  const mayQueue = !unwanted && role !== 'robots';
  const body =
    (size ?? 0) > limit
      ? { bytes: new Uint8Array(), ended: false }
      : await readUpTo(reply, limit).catch((cut: unknown) => {
          if (!mayQueue || (isDocument && failures < WHOLE_TRIES)) throw cut;
        });
  if (!body) return { kind: 'for-queue', facts };
  if (!body.ended) {
    const isGiant = Boolean(kindOfType(type)) || role === 'sitemap';
    return mayQueue && !isGiant
      ? { kind: 'for-queue', facts }
      : { kind: 'unwanted', reason: unwanted ?? 'giant' };
  }

  const { bytes } = body;
  if (isErrorPage(address, textIn(bytes) ?? '', type)) throw new ProblemError({ kind: 'page-instead', host });
  const sha256 = await sha256Of(bytes);
  // Whatever leaves a doubt goes through the checks of a download.
  const digests = head.encoded ? [] : digestsOf((header) => reply.header(header));
  const isInDoubt =
    (reply.showsAllHeaders && bytes.length !== (size ?? bytes.length)) ||
    (digests.length > 0 && !digests.some(({ hex }) => hex === sha256)) ||
    (isGzipName(name ?? new URL(url).pathname) && facts.direct && bytes[0] !== 0x1f);
  if (isInDoubt && mayQueue) return { kind: 'for-queue', facts };
  const problem = digests.length > 0 ? undefined : await problemInBytes(url, facts, bytes);
  if (problem) throw new ProblemError(problem);
  const proof = digests.length > 0 ? 'verified' : bytes.length === size ? 'consistent' : 'unproven';
  return { kind: 'whole', copy: { ...facts, size: bytes.length, sha256, proof }, bytes, url: reply.url };
}

/** A web page under such a name is an error page. But pages are also called `File:Map.png`, `README.md` or `Node.js`. */
function promisesFile({ url, role, guessed }: Address): boolean {
  if (role === 'robots' || role === 'sitemap') return false;
  const name = new URL(url).pathname.replace(/.*\//, '');
  if (role === 'part' || guessed) return isSurelyFile(name) || extensionOf(name) === 'json';
  return isSurelyFile(name) && !/:|%3a|\.(md|js)$/i.test(name);
}

export function isPage({ bytes, type }: Document): boolean {
  const text = kindOfType(type) === 'html' ? (textIn(bytes) ?? '') : '';
  // A tag further in proves nothing, since scripts hold markup too.
  return isHtml(text, undefined) || /^\s*<(?!svg)[a-z]/i.test(text);
}

/** By its body. A text file may show a page's source, but no stylesheet, script or binary format opens with a tag. */
function isErrorPage(address: Address, text: string, type = ''): boolean {
  const { pathname } = new URL(address.url);
  const isNeverMarkup = isBinaryName(pathname) || /\.(css|m?js)$/i.test(pathname);
  if (isNeverMarkup && kindOfType(type) !== 'html') return isHtml(text, type) || OPENS_WITH_TAG.test(text);
  return promisesFile(address) && type !== 'text/plain' && isHtml(text, type);
}

function nameOf(url: string, reply: Reply): string | undefined {
  const disposition = reply.header('content-disposition');
  if (!disposition && reply.url === url) return undefined;
  return fileNameOf(hasFileName(new URL(url).pathname) ? url : reply.url, disposition);
}

function targetOf(reply: Reply): string {
  const location = reply.header('location');
  const url = location === undefined ? undefined : parseLocation(location, reply.url);
  if (url && /^(https?|ftp):$/.test(url.protocol)) return keyOf(url.href);
  throw new ProblemError({ kind: 'bad-redirect', host: hostOf(reply.url) });
}

/** A reply that is read to its end leaves its connection open for the next. */
async function drained(reply: Reply, finding: Finding): Promise<Finding> {
  await readUpTo(reply, SMALL_FILE_BYTES).catch(() => undefined);
  return finding;
}
