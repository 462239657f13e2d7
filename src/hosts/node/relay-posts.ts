import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { HEAD_HEADER, type HostHead, type RelayFailure } from '../../model/net/relay';
import { MAX_MESSAGE, type Outlet, type Relay } from './relay';

/** Whatever the host said, the browser sees opaque bytes that it neither runs, decodes nor keeps. */
const FIXED_HEADERS = {
  'content-type': 'application/octet-stream',
  'content-disposition': 'attachment',
  'content-security-policy': "sandbox; default-src 'none'",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
  'access-control-expose-headers': HEAD_HEADER,
};

export async function serveFetch(
  relay: Relay,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const client = new AbortController();
  response.on('close', () => response.writableFinished || client.abort());
  await relay.fetch(await messageOf(incoming), outletOf(response, client.signal), client.signal);
}

export async function serveAllow(
  relay: Relay,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  response.writeHead(relay.allow(await messageOf(incoming)) ? 204 : 400).end();
}

async function messageOf(incoming: IncomingMessage): Promise<unknown> {
  const fits = Number(incoming.headers['content-length']) <= MAX_MESSAGE;
  return fits ? json(incoming).catch(() => undefined) : undefined;
}

/** Escapes no more than it must, since a browser's limit on a head applies to this one too. */
function headerOf(head: HostHead | RelayFailure): string {
  return JSON.stringify(head).replace(/[^ -~]+|%/g, encodeURIComponent);
}

function outletOf(response: ServerResponse, signal: AbortSignal): Outlet {
  let owed = 0;
  const sendHead = (head: HostHead | RelayFailure): ServerResponse =>
    response.writeHead(200, { ...FIXED_HEADERS, [HEAD_HEADER]: headerOf(head) });
  return {
    fail: (failure) => void sendHead(failure).end(),
    open(head) {
      owed = Number(head.headers['content-length']);
      // Held for one turn, so that a small file leaves in one packet with its head.
      response.cork();
      sendHead(head).flushHeaders();
      setImmediate(() => response.writableEnded || response.uncork());
    },
    write(bytes) {
      owed -= bytes.length;
      return response.write(bytes) ? undefined : once(response, 'drain', { signal });
    },
    end(how) {
      // A browser drops unread bytes when a body fails, so a cut that the app can count ends cleanly.
      if (how === 'clean' || owed > 0) response.end();
      // A proxy that asks in HTTP/1.0, as nginx does unless told otherwise, takes a closed connection for the end.
      else if (response.req.httpVersion === '1.0') response.socket?.resetAndDestroy();
      else response.write('', () => response.socket?.end());
    },
  };
}
