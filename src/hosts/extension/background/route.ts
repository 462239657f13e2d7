import type { FileRequest, Send } from '../../../engine/ports';
import { replyOf } from '../../../engine/reply';
import { rangeHeader } from '../../../formats/http/http-range';
import { hostOf } from '../../../model/link';
import { ProblemError, type Problem } from '../../../model/problem';
import type { Settings } from '../../../model/settings';
import { createRouter } from '../../../net/browser/choose-route';
import type { CookieJar } from '../../../net/cookie-jar';
import type { Router } from '../../../net/route';
import { ANONYMOUS } from '../../../net/browser/direct';
import { createRelayRoute } from '../../../net/browser/relay';
import { createSend } from '../../../net/send';
import { isWebLink } from '../sites';
import { cookieHeaderFor } from './cookies';
import { withHeaders } from './header-rules';
import { watchHead } from './reply-heads';
import { cookiesFor, mayReach, type Hop } from './trust';

/** Reads any host as the user's own click would, with every header visible. The relay remains for FTP. */
export function createExtensionSend(settings: () => Settings, { cookies }: { cookies: CookieJar }): Send {
  const asPage = createRouter(createRelayRoute(settings), cookies);

  const route: Router = async (request: FileRequest & { link?: string }, policy) => {
    const { url, link = url, suppliedBy, clickedOn, blobLength, signal } = request;
    if (url.startsWith('data:')) return asPage(request, policy);
    const headers: Record<string, string> = {
      ...(request.referrer && { referer: request.referrer }),
      ...request.headers,
    };
    const hop = { url, link, suppliedBy, clickedOn: clickedOn ?? headers.referer };
    if (!mayReach(hop, settings())) throw new ProblemError({ kind: 'private-address', host: hostOf(url) });
    if (!isWebLink(url) || policy === 'always') return asPage(request, policy);
    // The fragment is never sent. It tells this request from every other, for header rules and for the watch.
    const marked = `${url}#${crypto.randomUUID()}`;
    const watch = await watchHead(marked, signal);
    try {
      // Without the browser's cookies, a site that hands out a session still gets its own back.
      const jar = request.anonymous ? cookies : undefined;
      const cookie = await jar?.headerFor(url, headers.cookie);
      const response = await fetchOnce(
        { ...request, url: marked, headers: { ...headers, ...(cookie && { cookie }) } },
        hop,
      );
      const setCookie = jar && (await watch.setCookie());
      if (setCookie) await jar.keep(url, setCookie, headers.cookie);
      const redirect = response.type === 'opaqueredirect' && (await watch.head);
      return { ...replyOf(response, url, 'direct', { blobLength }), showsAllHeaders: true, ...redirect };
    } catch {
      signal.throwIfAborted();
      // The user can take a site away from an extension, which then sees of it only what a page would.
      const { protocol, hostname, host } = new URL(url);
      if (!(await chrome.permissions.contains({ origins: [`${protocol}//${hostname}/*`] })))
        return await asPage(request, policy);
      // The browser refuses some replies, such as a range of a gzip stream.
      const head = { ...ANONYMOUS, method: 'HEAD', redirect: 'manual', signal } as const;
      const answered = await fetch(url, head).catch(() => signal.throwIfAborted());
      const unreached: Problem = navigator.onLine ? { kind: 'host-down', host } : { kind: 'offline' };
      throw new ProblemError(answered ? { kind: 'odd-reply', host } : unreached, true);
    } finally {
      watch.end();
    }
  };

  const send = createSend(settings, route);
  return (request) => send(Object.assign({ link: request.url }, request));
}

async function fetchOnce(
  { url, method, body, range, headers, anonymous, clickedOn, signal }: FileRequest,
  hop: Hop,
): Promise<Response> {
  const cookies = anonymous ? 'none' : cookiesFor(hop);
  const isGiven = headers?.cookie !== undefined;
  // A click keeps the cookies of its moment. It still needs the browser's HTTP login, but must not undo a later session.
  const isOfClick = isGiven && clickedOn !== undefined;
  const isSignedIn = cookies !== 'none' && (!isGiven || isOfClick);
  const cookie = isSignedIn && !isGiven ? await cookieHeaderFor(hop, cookies === 'lax') : undefined;
  const all = {
    ...(cookie !== undefined && { cookie }),
    ...headers,
    ...(range && { range: rangeHeader(range) }),
  };
  const send = (allowed: Headers): Promise<Response> =>
    fetch(url, {
      ...ANONYMOUS,
      method,
      body,
      signal,
      headers: allowed,
      redirect: 'manual',
      credentials: isSignedIn ? 'include' : 'omit',
    });
  return withHeaders(url, all, send, isOfClick);
}
