import type { IncomingHttpHeaders } from 'node:http';
import type { Writable } from 'node:stream';
import { buildConnector, EnvHttpProxyAgent } from 'undici';
import { KiB } from '../model/bytes';
import { targetOf, type AllowedHost } from './address-rules';
import { connectOnlyTo, RefusedTarget, resolveAllowed } from './resolve';
import type { Upstream } from './upstream';

const CONNECT_TIMEOUT_MS = 30_000;

/** These describe the relay's own connection, whatever a pasted cURL command says. */
const CONNECTION_HEADER =
  /^(host|connection|keep-alive|upgrade|te|expect|transfer-encoding|content-length|proxy-.*)$/i;

export function createHttpUpstream(allowed: readonly AllowedHost[], userAgent: string): Upstream {
  const httpProxy = proxyFrom('http_proxy');
  const httpsProxy = proxyFrom('https_proxy');
  const agent = new EnvHttpProxyAgent({
    httpProxy,
    httpsProxy,
    // Most proxies allow CONNECT only to port 443.
    proxyTunnel: false,
    // The app decides when a host has stalled, and a speed limit can hold a body back for long.
    headersTimeout: 0,
    bodyTimeout: 0,
    maxHeaderSize: 64 * KiB,
    connect(options, done) {
      const target = targetOf(new URL(`${options.protocol}//${options.host}`));
      resolveAllowed(target, allowed)
        .then((addresses) =>
          buildConnector({ ...connectOnlyTo(addresses), timeout: CONNECT_TIMEOUT_MS })(options, done),
        )
        .catch((error: Error) => done(error, null));
    },
  });

  return async (request, open, signal) => {
    const url = new URL(request.url);
    // A proxy connects in the relay's place. A name that only the proxy can resolve is left to its rules.
    if (httpProxy || httpsProxy)
      await resolveAllowed(targetOf(url), allowed).catch((error: unknown) => {
        if (error instanceof RefusedTarget) throw error;
      });
    const given = Object.entries(request.headers).filter(([name]) => !CONNECTION_HEADER.test(name));
    const headers = { 'user-agent': userAgent, accept: '*/*', ...Object.fromEntries(given) };

    // Not `request()`: its stream drops the bytes that it holds when the host cuts the connection.
    await new Promise<void>((resolve, reject) => {
      let body: Writable | undefined;
      agent.dispatch(
        {
          origin: url.origin,
          path: url.pathname + url.search,
          method: request.method ?? 'GET',
          body: request.body,
          headers,
        },
        {
          onRequestStart(controller) {
            if (signal.aborted) controller.abort(signal.reason);
            signal.addEventListener('abort', () => controller.abort(signal.reason));
          },
          onResponseStart(controller, status, received) {
            if (status < 200) return;
            body = open({ status, headers: joinRepeated(received) }).on('drain', () => controller.resume());
          },
          onResponseData(controller, bytes) {
            if (!body?.write(bytes)) controller.pause();
          },
          onResponseEnd: () => resolve(),
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
  };
}

function joinRepeated(headers: IncomingHttpHeaders): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value = '']) => [
      name,
      [value].flat().join(name === 'set-cookie' ? '\n' : ', '),
    ]),
  );
}

/** As curl reads it: either letter case, and `http://` may be left out. */
function proxyFrom(variable: string): string {
  const value = (process.env[variable] || process.env[variable.toUpperCase()] || '').trim();
  const url = !value || value.includes('://') ? value : `http://${value}`;
  if (url && !URL.canParse(url))
    throw new Error(`${variable.toUpperCase()} is not a proxy address such as http://proxy.example:3128.`);
  return url;
}
