import type { FileRequest, Reply } from '../engine/ports';
import { parseLocation } from '../formats/links/url';
import { sourceOf } from '../formats/links/source';
import { hostOf, sameOrigin } from '../model/link';
import { ProblemError } from '../model/problem';
import { forOtherOrigin } from './rule-headers';

/** A 300 that names its preferred choice is followed, as by wget and curl. */
const REDIRECTS = [300, 301, 302, 303, 307, 308];

/** The next request, if the reply is a redirect to follow. Secrets end for good where the origin does. */
export function redirected(request: FileRequest, reply: Reply): FileRequest | undefined {
  const location = reply.header('location');
  if (!REDIRECTS.includes(reply.status) || !location || request.manualRedirect) return undefined;
  const url = parseLocation(location, reply.url)?.href ?? '';
  if (!/^(https?|ftps?):/.test(url))
    throw new ProblemError({ kind: 'bad-redirect', host: hostOf(reply.url) });
  if (request.stopsBefore?.(url)) return undefined;
  const becomesGet =
    reply.status === 303 ? request.method !== 'HEAD' : reply.status < 303 && request.method === 'POST';
  return {
    ...request,
    ...(becomesGet && { method: undefined, body: undefined }),
    referrer: sameOrigin(url, request.url)
      ? request.referrer
      : request.referrer && new URL('/', request.referrer).href,
    ...sourceOf(url, sameOrigin(url, request.url) ? request.headers : forOtherOrigin(request.headers)),
  };
}
