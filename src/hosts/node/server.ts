import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import sirv from 'sirv';
import { WebSocketServer } from 'ws';
import {
  ALLOW_PATH,
  COMMAND_HEADER,
  FETCH_PATH,
  HELLO_PATH,
  SOCKET_PATH,
  type RelayHello,
} from '../../model/net/relay';
import type { AddressRules } from '../../net/node/address-rules';
import { createFtpUpstream } from '../../net/node/ftp-upstream';
import { decoding } from '../../net/node/decoding';
import { createHttpUpstream, fetchIssuer } from '../../net/node/http-upstream';
import { createGate, OPEN_GATE } from './gate';
import { createRelay, MAX_MESSAGE } from './relay';
import { serveAllow, serveFetch } from './relay-posts';
import { serveSocket } from './relay-socket';
import { createTrust, type Trust } from '../../net/node/tls';

export interface ServerOptions extends AddressRules {
  port: number;
  appFolder: string;
  allowedOrigins: string[];
  userAgent: string;
  /** Where a proxy offers this server to others, and the key that the relay then asks of everyone. */
  published?: { url: string; key: string };
}

/** A browser opens six connections to one port. Relayed requests spread over these, and leave the app's free. */
const SPARE_PORTS = 16;
const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];
const PREFLIGHT_HEADERS = {
  'access-control-allow-private-network': 'true',
  'access-control-allow-headers': 'authorization',
};
const UNPAIRED_HEADERS = {
  'content-type': 'text/plain; charset=utf-8',
  'www-authenticate': 'Bearer',
  [COMMAND_HEADER]: '1',
  'access-control-expose-headers': COMMAND_HEADER,
};

/** Serves the app and the relay on loopback. Resolves to the port. */
export async function startServer(options: ServerOptions): Promise<number> {
  const { env } = process;
  const trust: Trust = createTrust(env, (link, signal) => fetchIssuer(http, link, signal));
  const http = decoding(createHttpUpstream({ ...options, env, secure: trust.secure }));
  const ftp = createFtpUpstream({ ...options, trust });
  const relay = createRelay({ 'http:': http, 'https:': http, 'ftp:': ftp, 'ftps:': ftp });
  const origins = new Set(options.allowedOrigins);
  const lanes: string[] = [];
  const { published } = options;
  const gate = published ? createGate(published.key) : OPEN_GATE;
  const names = [...LOOPBACK_NAMES];
  if (published) {
    const { origin, hostname } = new URL(published.url);
    origins.add(origin);
    names.push(hostname);
  }
  // `dev` looks each file up when asked, so that a new build is served without a restart.
  const serveFile = sirv(options.appFolder, { dev: true, etag: true });

  function serveRelay(request: IncomingMessage, response: ServerResponse): void {
    const { origin = '' } = request.headers;
    if (!origins.has(origin))
      return refuse(
        response,
        403,
        'This relay serves only its own app and the sites named by --allow-origin.',
      );
    response.setHeader('access-control-allow-origin', origin);
    if (request.method === 'OPTIONS') response.writeHead(204, PREFLIGHT_HEADERS).end();
    else if (!gate.admits(request))
      response.writeHead(401, UNPAIRED_HEADERS).end('This relay needs its key.\n');
    else if (request.method !== 'POST') refuse(response, 405, 'The relay takes only POST.');
    else if (request.url === FETCH_PATH) void serveFetch(relay, request, response);
    else if (request.url === ALLOW_PATH) void serveAllow(relay, request, response);
    else if (request.url === HELLO_PATH)
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ lanes, ticket: gate.newTicket() } satisfies RelayHello));
    else refuse(response, 404, 'Not found.');
  }

  const sockets = new WebSocketServer({
    noServer: true,
    path: SOCKET_PATH,
    maxPayload: MAX_MESSAGE,
    // No CORS guards a WebSocket, so this is all that keeps other sites out.
    verifyClient: ({ req }, decide) =>
      decide(
        isAddressedTo(names, req) && origins.has(req.headers.origin ?? '') && gate.admitsSocket(req),
        403,
      ),
  });
  const upgrade: Upgrade = (...asked) =>
    sockets.handleUpgrade(...asked, (socket) => serveSocket(relay, socket));

  function serveApp(request: IncomingMessage, response: ServerResponse): void {
    if (request.url?.startsWith('/relay/')) return serveRelay(request, response);
    response.setHeader(COMMAND_HEADER, '1');
    response.setHeader('x-content-type-options', 'nosniff');
    response.setHeader('content-security-policy', "frame-ancestors 'none'");
    serveFile(request, response);
  }

  const port = await listen(serveApp, '127.0.0.1', options.port, upgrade, names);
  for (const name of LOOPBACK_NAMES) origins.add(new URL(`http://${name}:${port}`).origin);
  await listen(serveApp, '::1', port, upgrade, names).catch(async (error: NodeJS.ErrnoException) => {
    // A browser tries ::1 first for `localhost`. Only another server there matters, not an outgoing connection.
    if (error.code === 'EADDRINUSE' && (await accepts('::1', port))) throw error;
  });
  // On another device, 127.0.0.1 is not this machine, and must not be sent the key.
  for (let count = 0; !published && count < SPARE_PORTS; count++)
    lanes.push(`http://127.0.0.1:${await listen(serveRelay, '127.0.0.1', 0)}`);
  return port;
}

type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

/** Under any other name, a site that points its DNS at this machine would be its own origin here. */
function isAddressedTo(names: string[], { headers }: IncomingMessage): boolean {
  return names.includes(headers.host?.toLowerCase().replace(/:\d+$/, '') ?? '');
}

export async function listen(
  serve: RequestListener,
  address: string,
  port: number,
  upgrade?: Upgrade,
  names = LOOPBACK_NAMES,
): Promise<number> {
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    if (isAddressedTo(names, request)) serve(request, response);
    else refuse(response, 403, 'KeepBytes answers only as localhost, or as its --public-url.');
  });
  if (upgrade) server.on('upgrade', upgrade);
  await once(server.listen(port, address), 'listening');
  return (server.address() as AddressInfo).port;
}

async function accepts(address: string, port: number): Promise<boolean> {
  const socket = connect(port, address);
  const [outcome] = await Promise.allSettled([once(socket, 'connect')]);
  socket.destroy();
  return outcome.status === 'fulfilled';
}

export function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${reason}\n`);
}
