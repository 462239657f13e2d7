import { constants, gunzipSync } from 'node:zlib';
import type { FileRequest, Network, Reply } from '../../src/engine/ports';
import { rangeHeader } from '../../src/formats/http/http-range';
import { ProblemError } from '../../src/model/problem';
import { DRIP_MS, withHeaders, type Behaviour, type Described } from '../servers/faults-behaviour';
import type { FakeTime } from './fake-time';

const SAFELISTED = ['content-length', 'content-type', 'last-modified'];

export interface Wire {
  /** By host. */
  servers: Record<string, Behaviour>;
  /** The server sends only `Access-Control-Allow-Origin: *`. */
  hidden: boolean;
  /** Requests go through the relay, which shows every header and any bytes past the announced length. */
  relayed?: boolean;
  latencyMs(): number;
  /** The size of the next read on a new connection, and how long each takes. */
  pace(host: string): { bytes: number; ms: number };
  /** Every request, and how much of its reply was read. */
  requests: { url: string; at: number; range?: FileRequest['range']; read: number; open: boolean }[];
}

/** Servers as a page's `fetch` sees them. `pause` is where crashes happen. */
export function networkOn(wire: Wire, time: FakeTime, pause: () => Promise<void> | undefined): Network {
  return {
    admit() {},
    async request({ url, method = 'GET', range, signal, headers, keepEncoding, blobLength }) {
      let interrupt = () => {};
      const wait = async (ms: number) => {
        signal.throwIfAborted();
        await new Promise<void>((resolve) => {
          const cancel = ms < Infinity ? time.after(ms, resolve) : undefined;
          interrupt = () => (cancel?.(), resolve());
        });
        await pause();
        signal.throwIfAborted();
      };
      const record = { url, at: time.now, range, read: 0, open: false };
      signal.addEventListener('abort', () => ((record.open = false), interrupt()));
      wire.requests.push(record);

      let address = new URL(url);
      let reply: Described;
      for (;;) {
        await wait(wire.latencyMs());
        const { host, pathname, search } = address;
        reply = wire.servers[host]!({
          method,
          path: pathname + search,
          headers: {
            ...headers,
            range: range && rangeHeader(range),
            'accept-encoding': range || wire.relayed ? 'identity' : 'gzip',
          },
          now: time.now,
          open: wire.requests.filter((other) => other.open && other.url.includes(host)).length,
        });
        if (reply.status !== 302) break;
        address = new URL(reply.headers.location!, address);
      }
      const { host } = address;
      record.open = true;
      if (reply.delayMs) await wait(reply.delayMs);
      if (reply.ending === 'drop') throw new ProblemError({ kind: 'host-down', host }, true);
      if (reply.bare && !wire.relayed) throw new ProblemError({ kind: 'unreadable', host }, true);

      let { body, ending } = asDelivered(reply, wire.relayed);
      if (ending && ending !== 'endless' && blobLength === Number(reply.headers['content-length']))
        body = Buffer.alloc(0);
      const pace = wire.pace(host);
      let offset = 0;
      const read: Reply['read'] = async () => {
        if (offset >= body.length && ending === 'endless') offset = 0;
        if (offset >= body.length) {
          if (ending === 'stall') await wait(Infinity);
          record.open = false;
          if (ending) throw new TypeError('network error');
          return undefined;
        }
        const { dripsAfter = Infinity } = reply;
        const drips = offset >= dripsAfter;
        await wait(drips ? DRIP_MS : pace.ms);
        const part = body.subarray(
          offset,
          (offset = drips ? offset + 1 : Math.min(dripsAfter, offset + pace.bytes)),
        );
        record.read += part.length;
        return new Uint8Array(part.buffer as ArrayBuffer, part.byteOffset, part.length);
      };
      if (reply.headers['content-encoding'] && !(wire.relayed && (range || keepEncoding))) {
        if (wire.relayed)
          reply = withHeaders(reply, { 'content-encoding': undefined, 'content-length': undefined });
        try {
          // A browser takes a gzip stream that stops halfway for a whole one.
          body = gunzipSync(body, wire.relayed || ending ? {} : { finishFlush: constants.Z_SYNC_FLUSH });
        } catch {
          [body, ending] = [Buffer.alloc(0), 'cut'];
        }
      }
      const header = (name: string) =>
        !wire.hidden || SAFELISTED.includes(name) ? reply.headers[name] : undefined;
      return {
        status: reply.status,
        url: address.href,
        header,
        showsAllHeaders: Boolean(wire.relayed),
        showsEnd: wire.relayed,
        route: wire.relayed ? 'relay' : 'direct',
        read,
      };
    },
  };
}

/** A client reads up to Content-Length and no further, and fails on a body that ends sooner. */
function asDelivered(
  { body, ending, headers }: Described,
  passesSurplus = false,
): Pick<Described, 'body' | 'ending'> {
  if (headers['content-length'] === undefined) return { body, ending };
  const length = Number(headers['content-length']);
  return body.length >= length
    ? { body: passesSurplus ? body : body.subarray(0, length) }
    : { body, ending: ending ?? 'cut' };
}
