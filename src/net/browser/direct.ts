import type { FileRequest, Reply } from '../../engine/ports';
import { replyOf } from '../../engine/reply';
import { rangeHeader } from '../../formats/http/http-range';
import { hostOf, isLoopback } from '../../model/link';
import { ProblemError } from '../../model/problem';

/** `no-store` bypasses the HTTP cache, which mixes up parallel ranges, and unlike a header needs no preflight. */
export const ANONYMOUS = {
  cache: 'no-store',
  credentials: 'omit',
  referrerPolicy: 'no-referrer',
} as const satisfies RequestInit;

/** Headers that may meet a redirect: they hold no secret, or (Authorization) the browser drops them itself. */
const SAFE_ON_REDIRECT =
  /^(authorization|accept|accept-language|if-none-match|if-modified-since|content-type|depth)$/i;

/** Fetches as a page may. Rejects with `offline`, `host-down`, `unreadable` or `needs-relay`. */
export async function requestDirectly(request: FileRequest): Promise<Reply> {
  const { url, method, body, range, headers = {}, signal } = request;
  const mayFollow = Object.keys(headers).every((name) => SAFE_ON_REDIRECT.test(name));
  const response = await fetch(url, {
    ...ANONYMOUS,
    method,
    body,
    headers: { ...headers, ...(range && { range: rangeHeader(range) }) },
    redirect: mayFollow ? 'follow' : 'manual',
    signal,
  }).catch(async () => {
    throw await explainFailure(url, signal);
  });
  // The browser would carry the headers to wherever the redirect leads, and does not tell where that is.
  if (response.type === 'opaqueredirect')
    throw new ProblemError({ kind: 'needs-relay', host: hostOf(url), reason: 'headers' });
  return replyOf(response, url, 'direct', request);
}

/** `fetch` fails in one way for every cause. A no-cors request resolves whenever the host answers at all. */
async function explainFailure(url: string, signal: AbortSignal): Promise<ProblemError> {
  signal.throwIfAborted();
  if (url.startsWith('data:')) return new ProblemError({ kind: 'not-a-link', text: url.slice(0, 80) });
  const host = hostOf(url);
  try {
    await fetch(url, { ...ANONYMOUS, method: 'HEAD', mode: 'no-cors', signal });
    return new ProblemError({ kind: 'unreadable', host }, true);
  } catch {
    signal.throwIfAborted();
    return new ProblemError(navigator.onLine ? { kind: 'host-down', host } : { kind: 'offline' }, true);
  }
}

/** An https page may not fetch plain http, except from this device. */
export function isMixedContent(url: string): boolean {
  return location.protocol === 'https:' && url.startsWith('http:') && !isLoopback(new URL(url));
}
