import http from 'node:http';
import { listen } from './ports';

export type Script = (request: http.IncomingMessage, response: http.ServerResponse, url: URL) => unknown;

export interface ScriptedOptions {
  /** Any of 127.0.0.*. */
  host?: string;
  /** Allows every page and every header, and exposes them all. */
  cors?: boolean;
  port?: number;
}

/** A server whose answers a test writes, and which notes every request but preflights. */
export async function startScripted(
  script: Script,
  { host = '127.0.0.1', cors = false, port: wanted = 0 }: ScriptedOptions = {},
) {
  const requests: { method: string; path: string; headers: http.IncomingHttpHeaders; at: number }[] = [];
  const server = http.createServer((request, response) => {
    if (cors) {
      response.setHeader('access-control-allow-origin', '*');
      response.setHeader('access-control-allow-headers', '*, authorization');
      response.setHeader('access-control-expose-headers', '*');
    }
    if (request.method === 'OPTIONS') return response.writeHead(204).end();
    requests.push({ method: request.method!, path: request.url!, headers: request.headers, at: Date.now() });
    script(request, response, new URL(request.url!, origin));
  });
  const port = await listen(server, wanted, host);
  const origin = `http://${host}:${port}`;
  return {
    origin,
    port,
    host: `${host}:${port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** Answers as a well-behaved file server does. */
export function sendBytes(
  request: http.IncomingMessage,
  response: http.ServerResponse,
  content: Uint8Array | string,
) {
  const bytes = Buffer.from(content);
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? '') ?? [];
  const start = Number(first ?? 0);
  const end = Math.min(bytes.length, last ? Number(last) + 1 : Infinity);
  if (first && start >= end)
    return response.writeHead(416, { 'content-range': `bytes */${bytes.length}` }).end();
  if (first) response.setHeader('content-range', `bytes ${start}-${end - 1}/${bytes.length}`);
  response.writeHead(first ? 206 : 200, { 'content-length': end - start, etag: '"one"' });
  return response.end(bytes.subarray(start, end));
}

export function sendJson(response: http.ServerResponse, value: unknown, status = 200) {
  return response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

export function redirect(response: http.ServerResponse, location: string) {
  return response.writeHead(302, { location }).end();
}
