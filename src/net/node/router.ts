import type { FileRequest, Reply } from '../../engine/ports';
import { replyOf } from '../../engine/reply';
import { childController } from '../../lib/abort';
import { hostOf, urlOf } from '../../model/link';
import { isPublicAddress } from '../../model/net/address';
import { ProblemError } from '../../model/problem';
import type { CookieJar } from '../cookie-jar';
import { describe, problemFor, rawReply } from '../raw-exchange';
import type { Router } from '../route';
import { withCookies } from '../with-cookies';
import { targetOf, type AllowedHost } from './address-rules';
import { resolveName, type Resolver } from './connect';
import { decoding } from './decoding';
import { failureOf } from './failure';
import { createHttpUpstream, fetchIssuer } from './http-upstream';
import { connectWithLargeReads, recycle } from './large-reads';
import { pull } from './pull';
import { createTrust, type Trust } from './tls';
import type { Upstream } from './upstream';

export interface NodeNetworkOptions {
  userAgent: string;
  env: NodeJS.ProcessEnv;
  allowedHosts: readonly AllowedHost[];
  resolve?: Resolver;
}

export interface NodeNetwork {
  routerWith(cookies: CookieJar): Router;
  /** The user gave this link, so its host may be private. No other may. */
  allow(link: string): void;
  /** Ends every request, and refuses any more. */
  close(): void;
}

/** Requests made from this process, under the relay's rules on addresses. */
export function createNodeNetwork({ resolve = resolveName, ...given }: NodeNetworkOptions): NodeNetwork {
  const allowedHosts = [...given.allowedHosts];
  const named = new Set<string>();
  function allowHost(hostname: string): void {
    if (!named.has(hostname)) allowedHosts.push({ hostname });
    named.add(hostname);
  }
  /** A private host is the same host under its address. A public one does not open a private address by listing it. */
  async function resolveAndLearn(hostname: string): Promise<string[]> {
    const addresses = await resolve(hostname);
    if (named.has(hostname) && !addresses.some(isPublicAddress)) addresses.forEach(allowHost);
    return addresses;
  }

  const options = { ...given, allowedHosts, allowPlaceholders: false, resolve: resolveAndLearn };
  const trust: Trust = createTrust(given.env, (link, signal) => fetchIssuer(http, link, signal));
  const http = decoding(
    createHttpUpstream({ ...options, secure: trust.secure, connectPlain: connectWithLargeReads }),
  );
  const ftp: Upstream = async (...asked) =>
    (await import('./ftp-upstream')).createFtpUpstream({ ...options, trust })(...asked);

  const open = new Set<AbortController>();
  let isClosed = false;

  async function send(request: FileRequest): Promise<Reply> {
    if (isClosed) throw new Error('The network is closed');
    const { url } = request;
    const connection = childController(request.signal);
    const { signal } = connection;
    const upstream: Upstream = (...asked) => {
      open.add(connection);
      return (url.startsWith('ftp') ? ftp : http)(...asked).finally(() => open.delete(connection));
    };
    const { head, read } = await pull(upstream, describe(request), signal).catch((error: unknown) => {
      signal.throwIfAborted();
      const [failure, host] = [failureOf(error), hostOf(url)];
      throw failure.failure === 'refused'
        ? new ProblemError({ kind: 'private-address', host })
        : problemFor(failure, host);
    });
    return rawReply(request, head, { read, recycle });
  }

  return {
    routerWith: (cookies) => (request) =>
      request.url.startsWith('data:') ? dataReply(request.url) : withCookies(cookies, request, send),
    allow(link) {
      if (URL.canParse(link)) allowHost(targetOf(urlOf(link)).hostname);
    },
    close() {
      isClosed = true;
      for (const connection of open) connection.abort();
    },
  };
}

async function dataReply(url: string): Promise<Reply> {
  const response = await fetch(url).catch(() => {
    throw new ProblemError({ kind: 'not-a-link', text: url.slice(0, 80) });
  });
  return replyOf(response, url);
}
