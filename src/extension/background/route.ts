import type { FileRequest, Reply, Send } from '../../engine/ports';
import { replyOf } from '../../engine/reply';
import { rangeHeader } from '../../formats/http-range';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Settings } from '../../model/settings';
import { createRouter, type Router } from '../../routes/choose-route';
import { createRelayRoute } from '../../routes/relay';
import { createSend, type SendOptions } from '../../routes/send';
import { isWebLink } from '../sites';
import { withHeaders } from './header-rules';
import { watchRedirect } from './redirects';
import { cookiesFor, mayReach, type Hop } from './trust';

/** Reads any host as the user's own click would, with every header visible. The relay remains for FTP. */
export function createExtensionSend(settings: () => Settings, { cookies }: SendOptions): Send {
  const asPage = createRouter(createRelayRoute(settings), cookies);

  const route: Router = async (request: FileRequest & { link?: string }, policy) => {
    const { url, link = url, suppliedBy, signal } = request;
    if (url.startsWith('data:')) return asPage(request, policy);
    const headers = { ...(request.referrer && { referer: request.referrer }), ...request.headers };
    const hop = { url, link, suppliedBy, referer: headers.referer };
    if (!mayReach(hop, settings())) throw new ProblemError({ kind: 'private-address', host: hostOf(url) });
    if (!isWebLink(url) || policy === 'always') return asPage(request, policy);
    return fetchOnce({ ...request, headers }, hop).catch(async () => {
      signal.throwIfAborted();
      // The user can take a site away from an extension, which then sees of it only what a page would.
      const { protocol, hostname } = new URL(url);
      if (!(await chrome.permissions.contains({ origins: [`${protocol}//${hostname}/*`] })))
        return asPage(request, policy);
      throw new ProblemError(
        navigator.onLine ? { kind: 'host-down', host: hostOf(url) } : { kind: 'offline' },
        true,
      );
    });
  };

  const send = createSend(settings, { route });
  return (request) => send(Object.assign({ link: request.url }, request));
}

async function fetchOnce(
  { url, method, body, range, blobLength, headers, signal }: FileRequest,
  hop: Hop,
): Promise<Reply> {
  const cookies = headers?.cookie === undefined ? cookiesFor(hop) : 'none';
  const all = {
    ...(cookies === 'lax' && { cookie: await laxCookies(url) }),
    ...headers,
    ...(range && { range: rangeHeader(range) }),
  };
  // The fragment is never sent. It tells this request from every other, for header rules and for the watch.
  const marked = `${url}#${crypto.randomUUID()}`;
  const redirect = await watchRedirect(marked, signal);
  try {
    const response = await withHeaders(marked, all, (allowed) =>
      fetch(marked, {
        method,
        body,
        signal,
        headers: allowed,
        cache: 'no-store',
        redirect: 'manual',
        referrerPolicy: 'no-referrer',
        credentials: cookies === 'none' ? 'omit' : 'include',
      }),
    );
    const head = response.type === 'opaqueredirect' && (await redirect.head);
    return { ...replyOf(response, url, 'direct', { blobLength }), showsAllHeaders: true, ...head };
  } finally {
    redirect.end();
  }
}

async function laxCookies(url: string): Promise<string> {
  const cookies = (await chrome.cookies.getAll({ url })).filter(({ sameSite }) => sameSite !== 'strict');
  return cookies.map(({ name, value }) => (name ? `${name}=${value}` : value)).join('; ');
}
