import type { Socket } from 'node:net';
import QuickLRU from 'quick-lru';
import { KiB } from '../../lib/bytes';
import { urlOf } from '../../model/link';
import type { RelayRequest } from '../../model/net/relay';
import { mayLeaveToProxy, targetOf, type AddressRules, type Target } from './address-rules';
import { connectToAny, resolveAllowed, type Resolver } from './connect';
import { ConnectionPool } from './connection-pool';
import { RelayError } from './failure';
import { readBody, readHead, requestBytes, type ReplyHead } from './http-message';
import { connectToProxy, forwards, proxyFor, proxyHeaders, resolvesNames, tunnel } from './proxy';
import { SocketReader } from './socket-reader';
import { LINGER_MS, reachesEnd, readSurplus } from './surplus';
import type { Secure } from './tls';
import type { Upstream } from './upstream';

/** These describe the relay's own connection, whatever a pasted cURL command says. */
const CONNECTION_HEADER =
  /^(host|connection|keep-alive|upgrade|te|expect|transfer-encoding|content-length|proxy-.*)$/i;

export interface HttpOptions extends AddressRules {
  userAgent: string;
  env: NodeJS.ProcessEnv;
  secure: Secure;
  resolve?: Resolver;
  /** Opens a connection that has neither TLS nor a proxy. */
  connectPlain?: (port: number, address: string) => Socket;
}

/** Sets no timeout on a reply: the app decides when a host has stalled, and a speed limit can hold a body for long. */
export function createHttpUpstream(options: HttpOptions): Upstream {
  const pool = new ConnectionPool();
  /** By origin, whether the last request for a range got one. */
  const servesRanges = new QuickLRU<string, boolean>({ maxSize: 1000 });

  /** None, where the proxy is to look the name up. */
  async function addressesOf(target: Target, proxy: URL | undefined): Promise<string[]> {
    if (proxy && resolvesNames(proxy)) {
      if (mayLeaveToProxy(target, options.allowedHosts)) return [];
      throw new RelayError('refused');
    }
    return resolveAllowed(target, options, options.resolve).catch((error: unknown) => {
      // A name that only the proxy can resolve is left to its rules.
      if (!proxy || error instanceof RelayError) throw error;
      return [];
    });
  }

  async function connect(url: URL, proxy: URL | undefined, signal: AbortSignal): Promise<Socket> {
    const target = targetOf(url);
    const addresses = await addressesOf(target, proxy);
    async function open(): Promise<Socket> {
      if (!proxy) return connectToAny(addresses, target.port, signal);
      const socket = await connectToProxy(proxy, options.secure, signal);
      if (forwards(proxy, url)) return socket;
      return holding(socket, signal, () => tunnel(socket, proxy, target, addresses));
    }
    if (url.protocol === 'https:') return options.secure(target.hostname, open, signal);
    return proxy ? open() : connectToAny(addresses, target.port, signal, options.connectPlain);
  }

  async function ask(
    request: RelayRequest,
    closes: boolean,
    signal: AbortSignal,
  ): Promise<[SocketReader, ReplyHead]> {
    const { method = 'GET', body } = request;
    const url = urlOf(request.url);
    const proxy = proxyFor(url, options.env);
    const forwarder = proxy && forwards(proxy, url) ? proxy : undefined;
    const given = Object.entries(request.headers).filter(([name]) => !CONNECTION_HEADER.test(name));
    const headers = {
      host: url.host,
      'user-agent': options.userAgent,
      accept: '*/*',
      ...Object.fromEntries(given),
      ...(forwarder && proxyHeaders(forwarder)),
      ...((body !== undefined || method === 'POST') && {
        'content-length': String(Buffer.byteLength(body ?? '')),
      }),
      connection: closes ? 'close' : 'keep-alive',
    };
    const bytes = requestBytes(
      method,
      (forwarder ? url.origin : '') + url.pathname + url.search,
      headers,
      body,
    );

    const askOn = (reader: SocketReader): Promise<[SocketReader, ReplyHead]> =>
      holding(reader.socket, signal, async () => {
        reader.socket.write(bytes);
        const head = await readHead(reader, method);
        if (forwarder && head.status === 407) throw new RelayError('proxy-login');
        return [reader, head];
      });
    // The host may have closed a kept connection just now.
    const kept = pool.take(url.origin);
    const answer = kept && (await askOn(kept).catch(() => signal.throwIfAborted()));
    return answer ?? askOn(new SocketReader(await connect(url, proxy, signal)));
  }

  return async (request, open, signal) => {
    const { origin } = urlOf(request.url);
    const asksRange = 'range' in request.headers;
    // A host without ranges runs a script, which may announce too little. Hanging up shows its true end at no wait.
    const closes = !(servesRanges.get(origin) ?? !asksRange);
    const [reader, head] = await ask(request, closes, signal);
    const { status, headers } = head;
    if (asksRange && (status === 200 || status === 206)) servesRanges.set(origin, status === 206);

    const watchesEnd = request.method !== 'HEAD' && reachesEnd(head);
    const lingers = status === 200 && (closes || asksRange || !head.keepsAlive);
    const showsEnd = head.framing === 'chunked' || (watchesEnd && (lingers || status === 206));
    await holding(reader.socket, signal, async () => {
      const write = open({ status, headers, showsEnd });
      await readBody(reader, head, write);
      if (watchesEnd) await readSurplus(reader, lingers ? LINGER_MS : 0, write);
    });
    if (head.keepsAlive && !closes && !reader.isReady) pool.put(origin, reader);
    else reader.socket.destroy();
  };
}

/** Closes the socket if `work` fails, or if the signal aborts meanwhile. */
async function holding<T>(socket: Socket, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const close = (): void => void socket.destroy();
  signal.addEventListener('abort', close);
  try {
    signal.throwIfAborted();
    return await work();
  } catch (error) {
    close();
    throw error;
  } finally {
    signal.removeEventListener('abort', close);
  }
}

/** A certificate that another one links to. */
export async function fetchIssuer(http: Upstream, url: string, signal: AbortSignal): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  function keep(bytes: Buffer): void {
    if ((size += bytes.length) > 64 * KiB) throw new RelayError('certificate-chain');
    parts.push(bytes);
  }
  await http({ url, headers: {} }, () => keep, signal);
  return Buffer.concat(parts);
}
