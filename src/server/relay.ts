import { EventEmitter, once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import * as v from 'valibot';
import { MiB } from '../model/bytes';
import {
  HEAD_HEADER,
  type Allowance,
  type HostHead,
  type RelayFailure,
  type RelayRequest,
} from '../model/relay';
import { failureOf, RelayError } from './failure';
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
const AllowanceShape: v.GenericSchema<Allowance> = v.object({
  id: v.pipe(v.string(), v.uuid()),
  upTo: Offset,
});
const RequestShape: v.GenericSchema<RelayRequest> = v.object({
  url: v.pipe(v.string(), v.url()),
  method: v.optional(v.pipe(v.string(), v.regex(/^(?!CONNECT$)[A-Z]+$/))),
  body: v.optional(v.string()),
  headers: v.record(v.string(), v.string()),
  slice: v.optional(v.object({ start: Offset, end: v.optional(Offset) })),
  allowance: v.optional(AllowanceShape),
});

type Serve = (incoming: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Serves `RelayRequest`s and their `Allowance`s. `upstreams` is keyed by protocol, such as `https:`. */
export function createRelay(upstreams: Record<string, Upstream>): { fetch: Serve; allow: Serve } {
  const allowances = new EventEmitter();

  async function fetch(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const client = new AbortController();
    const { signal } = client;
    response.on('close', () => response.writableFinished || client.abort());
    let allowance = { id: '', upTo: Infinity };
    const raise = (upTo: number): unknown => (allowance.upTo = Math.max(allowance.upTo, upTo));
    let [announced, sent] = [0, 0];

    function sendHead(head: HostHead | RelayFailure): ServerResponse {
      return response.writeHead(200, {
        ...FIXED_HEADERS,
        [HEAD_HEADER]: encodeURIComponent(JSON.stringify(head)),
      });
    }

    async function write(bytes: Buffer): Promise<void> {
      sent += bytes.length;
      if (!response.write(bytes)) await once(response, 'drain', { signal });
      while (sent > allowance.upTo) await once(allowances, allowance.id, { signal });
    }

    function open(head: HostHead): typeof write {
      announced = Number(head.headers['content-length']);
      // Held for one turn, so that a small file leaves in one packet with its head.
      response.cork();
      sendHead(head).flushHeaders();
      setImmediate(() => response.writableEnded || response.uncork());
      return write;
    }

    try {
      const request = await readMessage(incoming, RequestShape);
      allowance = request.allowance ?? allowance;
      if (allowance.id) allowances.on(allowance.id, raise);
      const upstream = upstreams[new URL(request.url).protocol];
      if (!upstream) throw new RelayError('bad-request');
      await upstream(request, open, signal);
      response.end();
    } catch (error) {
      if (!response.headersSent) sendHead(failureOf(error)).end();
      // A browser drops unread bytes when a body fails, so a cut that the app can count ends cleanly.
      else if (sent < announced) response.end();
      else response.write('', () => response.socket?.end());
    } finally {
      allowances.off(allowance.id, raise);
    }
  }

  async function allow(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const allowance = await readMessage(incoming, AllowanceShape).catch(() => undefined);
    if (allowance) allowances.emit(allowance.id, allowance.upTo);
    response.writeHead(allowance ? 204 : 400).end();
  }

  return { fetch, allow };
}

async function readMessage<T>(incoming: IncomingMessage, shape: v.GenericSchema<T>): Promise<T> {
  const fits = Number(incoming.headers['content-length']) <= MAX_REQUEST;
  const message = v.safeParse(shape, fits && (await json(incoming).catch(() => undefined)));
  if (!message.success) throw new RelayError('bad-request');
  return message.output;
}
