import ipaddr from 'ipaddr.js';
import { isLocalName, isPublicAddress } from '../../model/net/address';

/** One `--allow-host`. Without a port it covers every port. */
export interface AllowedHost {
  hostname: string;
  port?: number;
}

export interface AddressRules {
  allowedHosts: readonly AllowedHost[];
  allowPlaceholders: boolean;
}

export interface Target {
  /** A name or an address, without brackets. */
  hostname: string;
  port: number;
}

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'ftp:': 21, 'ftps:': 990 };

export function targetOf(url: URL): Target {
  return {
    hostname: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || DEFAULT_PORTS[url.protocol]),
  };
}

/** Reads `HOST`, `HOST:PORT` or a pasted link. */
export function parseAllowedHost(text: string): AllowedHost | undefined {
  const trimmed = text.trim();
  if (trimmed.includes('://')) return URL.canParse(trimmed) ? targetOf(new URL(trimmed)) : undefined;
  const host = ipaddr.IPv6.isValid(trimmed) ? `[${trimmed}]` : trimmed.replace(/\/$/, '');
  if (/[*/@?#,]/.test(host) || !URL.canParse(`http://${host}`)) return undefined;
  const { hostname, port } = targetOf(new URL(`http://${host}`));
  return /:\d+$/.test(host) ? { hostname, port } : { hostname };
}

/** Proxies such as Clash and Surge answer every name with one of these (198.18.0.0/15), and map it back themselves. */
export function isPlaceholder(address: string): boolean {
  return /^198\.1[89]\./.test(ipaddr.process(address).toString());
}

/** Whether the relay may connect to `address`, which is what the target's name resolved to. */
export function mayConnect(target: Target, address: string, allowed: readonly AllowedHost[]): boolean {
  return isPublicAddress(address) || isAllowed(target, allowed, ipaddr.process(address).toString());
}

/** The same for a target that a proxy will look up, where only its name can be judged. */
export function mayLeaveToProxy(target: Target, allowed: readonly AllowedHost[]): boolean {
  const address = target.hostname === 'localhost' ? '127.0.0.1' : target.hostname;
  if (ipaddr.isValid(address)) return mayConnect(target, address, allowed);
  return !isLocalName(target.hostname) || isAllowed(target, allowed);
}

function isAllowed(target: Target, allowed: readonly AllowedHost[], address?: string): boolean {
  const names = [target.hostname, address];
  return allowed.some(({ hostname, port = target.port }) => port === target.port && names.includes(hostname));
}
