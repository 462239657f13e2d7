import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import * as v from 'valibot';
import { MiB } from '../model/bytes';
import { HEAD_HEADER, type HostHead, type RelayFailure, type RelayRequest } from '../model/relay';
import { RefusedTarget } from './resolve';
import type { Upstream } from './upstream';

const MAX_REQUEST = MiB;

/** Whatever the host said, the browser sees opaque bytes that it neither runs, decodes nor keeps. */
const FIXED_HEADERS = {
  'content-type': 'application/octet-stream',
  'content-disposition': 'attachment',
  'content-security-policy': "sandbox; default-src 'none'",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
  'access-control-expose-headers': HEAD_HEADER,
};

const Offset = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const RequestShape: v.GenericSchema<RelayRequest> = v.object({
  url: v.pipe(v.string(), v.url()),
  method: v.optional(v.pipe(v.string(), v.regex(/^(?!CONNECT$)[A-Z]+$/))),
  body: v.optional(v.string()),
  headers: v.record(v.string(), v.string()),
  slice: v.optional(v.object({ start: Offset, end: v.optional(Offset) })),
});

/** Carries out one `RelayRequest`. `upstreams` is keyed by protocol, such as `https:`. */
export async function relay(
  incoming: IncomingMessage,
  response: ServerResponse,
  upstreams: Record<string, Upstream>,
): Promise<void> {
  const client = new AbortController();
  response.on('close', () => response.writableFinished || client.abort());
  let announcesLength = false;

  function open(head: HostHead | RelayFailure): ServerResponse {
    announcesLength = 'headers' in head && /^\d+$/.test(head.headers['content-length'] ?? '');
    response.writeHead(200, { ...FIXED_HEADERS, [HEAD_HEADER]: encodeURIComponent(JSON.stringify(head)) });
    response.flushHeaders();
    return response;
  }

  try {
    if (!(Number(incoming.headers['content-length']) <= MAX_REQUEST))
      throw new Error('The link and its headers are longer than 1 MiB');
    const request = v.parse(RequestShape, await json(incoming));
    const { protocol } = new URL(request.url);
    const upstream = upstreams[protocol];
    if (!upstream) throw new Error(`The relay does not speak ${protocol}`);
    await upstream(request, open, client.signal);
    response.end();
  } catch (error) {
    if (!response.headersSent) open(failureOf(error)).end();
    // A browser drops unread bytes when a body fails, so a cut that the app can count ends cleanly.
    else if (announcesLength) response.end();
    else response.write('', () => response.socket?.end());
  }
}

function failureOf(error: unknown): RelayFailure {
  const { code = '', message } = error as NodeJS.ErrnoException;
  const detail = message || code;
  if (error instanceof RefusedTarget) return { failure: 'refused', detail };
  if (/^(ENOTFOUND|EAI_|ECONNREFUSED|E(HOST|NET)(UNREACH|DOWN)|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)/.test(code))
    return { failure: 'unreachable', detail };
  return { failure: /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(code) ? 'cut' : 'other', detail };
}
