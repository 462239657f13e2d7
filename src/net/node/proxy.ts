import { isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import ipaddr from 'ipaddr.js';
import { parseAllowedHost, targetOf, type Target } from './address-rules';
import { connectToAny, resolveName } from './connect';
import { RelayError } from './failure';
import { readHead, requestBytes } from './http-message';
import { SocketReader } from './socket-reader';
import type { Secure } from './tls';

const SCHEMES = /^(https?|socks(4a?|5h?)?):$/;

/** The proxy that the environment names for a link, as curl and wget read it. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string): string => (env[name] || env[name.toUpperCase()] || '').trim();
  const value = (url.protocol === 'https:' && read('https_proxy')) || read('http_proxy') || read('all_proxy');
  const exemptions = read('no_proxy').split(/[\s,]+/);
  if (!value || exemptions.some((entry) => exempts(entry, targetOf(url)))) return undefined;
  const address = value.includes('://') ? value : `http://${value}`;
  if (!URL.canParse(address) || !SCHEMES.test(new URL(address).protocol))
    throw new RelayError('proxy-setting');
  return new URL(address);
}

function exempts(entry: string, { hostname, port }: Target): boolean {
  if (entry === '*') return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = isIP(hostname) ? ipaddr.parse(hostname) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const named = parseAllowedHost(entry.replace(/^\*?\./, ''));
  return (
    named !== undefined && (named.port ?? port) === port && `.${hostname}`.endsWith(`.${named.hostname}`)
  );
}

/** Most proxies allow CONNECT only to port 443, so plain http is asked of the proxy itself. */
export function forwards(proxy: URL, url: URL): boolean {
  return url.protocol === 'http:' && proxy.protocol.startsWith('http');
}

/** These schemes exist so that no name is looked up on this machine. */
export function resolvesNames(proxy: URL): boolean {
  return /^socks(4a|5h):$/.test(proxy.protocol);
}

export function proxyHeaders({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return username || password ? { 'proxy-authorization': `Basic ${login}` } : {};
}

/** The user named the proxy, so the address rules do not apply to it. */
export async function connectToProxy(proxy: URL, secure: Secure, signal: AbortSignal): Promise<Socket> {
  const { hostname, port } = targetOf(proxy);
  const open = async (): Promise<Socket> => {
    // Few need this library. It is loaded before there is a socket that could fail unwatched.
    if (proxy.protocol.startsWith('socks')) await import('socks');
    return connectToAny(await resolveName(hostname), port || 1080, signal);
  };
  return (proxy.protocol === 'https:' ? secure(hostname, open, signal) : open()).catch(() => {
    throw new RelayError('proxy-down');
  });
}

/** Turns a connection to the proxy into one to the target. `addresses` are the target's, where they are known here. */
export async function tunnel(
  socket: Socket,
  proxy: URL,
  target: Target,
  addresses: string[],
): Promise<Socket> {
  if (proxy.protocol.startsWith('socks')) return socksTunnel(socket, proxy, target, addresses);
  const host = `${target.hostname.includes(':') ? `[${target.hostname}]` : target.hostname}:${target.port}`;
  const reader = new SocketReader(socket);
  socket.write(requestBytes('CONNECT', host, { host, ...proxyHeaders(proxy) }));
  const { status } = await readHead(reader, 'HEAD').catch(() => {
    throw new RelayError('proxy-refused');
  });
  if (status < 300) return reader.release();
  throw new RelayError(status === 407 ? 'proxy-login' : status >= 500 ? 'unreachable' : 'proxy-refused');
}

async function socksTunnel(socket: Socket, proxy: URL, target: Target, addresses: string[]): Promise<Socket> {
  const address = addresses.find((other) => isIP(other) === 4);
  const { SocksClient } = await import('socks');
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    destination: { host: address ?? target.hostname, port: target.port },
    proxy: {
      type: proxy.protocol.includes('4') ? 4 : 5,
      host: proxy.hostname,
      port: socket.remotePort ?? 0,
      userId: unescape(proxy.username),
      password: unescape(proxy.password),
    },
  }).catch(({ message }: Error) => {
    if (/authentication/i.test(message)) throw new RelayError('proxy-login');
    throw new RelayError(
      /Unreachable|ConnectionRefused|TTLExpired/.test(message) ? 'unreachable' : 'proxy-refused',
    );
  });
  return socket;
}
