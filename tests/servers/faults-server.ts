// Puts a behaviour on a loopback port.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RangeSet } from '../../src/lib/range';
import { DRIP_MS, page, type Asked, type Behaviour, type Described } from './faults-behaviour';

/** `hidden` sends only `Access-Control-Allow-Origin: *`, and so fails every preflight. */
export type Cors = 'exposed' | 'hidden' | 'none';

export interface Exchange extends Asked {
  status: number;
  offset?: number;
  /** Body bytes handed to the socket so far. */
  sent: number;
  endedAt?: number;
}

export interface FaultServer {
  origin: string;
  /** `127.0.0.1:port`. */
  host: string;
  log: Exchange[];
  /** Both can be changed while it runs. The speed is for each connection. */
  behaviour: Behaviour;
  bytesPerSecond: number;
  /**
   * The first cut, and every request after it, waits for this. A browser discards what it has not yet read when a
   * connection breaks, so on a busy machine a test must say when the bytes are in hand.
   */
  beforeCut(): Promise<unknown>;
  /** Bytes of the file sent so far, repeats included. */
  sent(): number;
  dropConnections(): void;
  close(): Promise<void>;
}

const CORS_HEADERS: Record<Cors, Record<string, string>> = {
  exposed: {
    'access-control-allow-origin': '*',
    'access-control-expose-headers': '*',
    'access-control-allow-headers': '*, authorization',
  },
  hidden: { 'access-control-allow-origin': '*' },
  none: {},
};

/** An endless body falls silent here, so that a client which never stops cannot fill the disk. */
export const ENDLESS_BYTES = 48 * 2 ** 20;

const SLICES_PER_SECOND = 20;
const MS_BEFORE_CUT = 150;

export async function startFaultServer(
  behaviour: Behaviour,
  { cors = 'exposed', bytesPerSecond = 2 * 2 ** 20 }: { cors?: Cors; bytesPerSecond?: number } = {},
): Promise<FaultServer> {
  let open = 0;
  let cutting: Promise<unknown> | undefined;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    await cutting;
    if (response.destroyed) return;
    const { method = 'GET', url: path = '/' } = request;
    const asked: Asked = {
      method,
      path,
      headers: request.headers as Asked['headers'],
      now: Date.now(),
      open,
    };
    const reply = method === 'OPTIONS' ? page(cors === 'exposed' ? 200 : 405) : faulty.behaviour(asked);
    const exchange: Exchange = { ...asked, status: reply.status, offset: reply.offset, sent: 0 };
    faulty.log.push(exchange);
    if (reply.ending === 'cut') cutting ??= faulty.beforeCut().catch(() => undefined);
    const counted = reply.offset === undefined ? 0 : 1;
    open += counted;
    response.on('close', () => {
      open -= counted;
      exchange.endedAt = Date.now();
    });
    if (reply.delayMs) await sleep(reply.delayMs);
    if (reply.ending === 'drop') return void response.destroy();

    const headers = Object.entries({ ...reply.headers, ...(!reply.bare && CORS_HEADERS[cors]) });
    for (const [name, value] of headers) if (value !== undefined) response.setHeader(name, value);
    // Bytes beyond the announced length would be read as the next reply.
    if (Number(reply.headers['content-length']) < reply.body.length)
      response.setHeader('connection', 'close');
    response.writeHead(reply.status).flushHeaders();
    if (method === 'HEAD') return void response.end();

    do await send(reply, response, exchange);
    while (reply.ending === 'endless' && exchange.sent < ENDLESS_BYTES && !response.destroyed);
    if (!reply.ending) response.end();
    if (reply.ending === 'cut')
      await Promise.all([cutting, sleep(MS_BEFORE_CUT)]).then(() => response.socket?.end());
  }

  async function send(
    { body, ending, dripsAfter = Infinity }: Described,
    response: ServerResponse,
    exchange: Exchange,
  ): Promise<void> {
    for (let start = 0; start < body.length && !response.destroyed;) {
      const speed = faulty.bytesPerSecond * (ending === 'endless' ? 4 : 1);
      const drips = start >= dripsAfter;
      const end = drips ? start + 1 : Math.min(dripsAfter, start + Math.ceil(speed / SLICES_PER_SECOND));
      const slice = body.subarray(start, end);
      start += slice.length;
      exchange.sent += slice.length;
      const paced = start < body.length && sleep(drips ? DRIP_MS : 1000 / SLICES_PER_SECOND);
      await Promise.all([new Promise((written) => response.write(slice, written)), paced]);
    }
  }

  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const faulty: FaultServer = {
    origin: `http://${host}`,
    host,
    log: [],
    behaviour,
    bytesPerSecond,
    beforeCut: async () => undefined,
    sent: () => faulty.log.reduce((sum, { offset, sent }) => sum + (offset === undefined ? 0 : sent), 0),
    dropConnections: () => server.closeAllConnections(),
    async close() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return faulty;
}

/** How many bytes of `[start, end)` were sent, counting each repeat. */
export function sentWithin(log: Exchange[], start: number, end: number): number {
  return log.reduce(
    (sum, { offset, sent }) =>
      offset === undefined ? sum : sum + Math.max(0, Math.min(end, offset + sent) - Math.max(start, offset)),
    0,
  );
}

/**
 * The bytes of replies that began inside what the client held, beyond an overlap. A reply that merely runs on into
 * it is left out: how far it gets before the client hangs up depends on the machine.
 */
export function sentAgain(log: Exchange[], held: RangeSet): number {
  const again = log.filter(({ offset }) =>
    held.some(({ start, end }) => offset! >= start && offset! < end - 4096),
  );
  return again.reduce((sum, { sent }) => sum + sent, 0);
}
