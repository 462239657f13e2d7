import type { Range } from '../../lib/range';

// What the app and the relay say to each other: POSTs of plain text, and one WebSocket. Both always carry an
// Origin and, without a key, need no preflight.

export const DEFAULT_PORT = 8627;

/** On each of the app's files, where the `keepbytes` command serves them. */
export const COMMAND_HEADER = 'x-keepbytes';

/** The number changes when an older app could no longer use the relay. */
export const HELLO_PATH = '/relay/1/hello';
export const FETCH_PATH = '/relay/1/fetch';
export const ALLOW_PATH = '/relay/1/allow';
export const SOCKET_PATH = '/relay/1/socket';

/** A pairing link is the app's address, this, and the key. A browser sends no fragment to any server. */
export const KEY_FRAGMENT = '#key=';
export const KEY_SHAPE = /^[\w-]{32,}$/;

/** The key travels in the one header that proxies keep out of their logs. */
export function keyHeaders(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** No cookie of the app's origin goes along. With `no-referrer` some browsers would send `Origin: null`. */
const TO_RELAY = {
  method: 'POST',
  cache: 'no-store',
  credentials: 'omit',
  redirect: 'error',
  referrerPolicy: 'origin',
} as const;

export function toRelay(key: string | undefined): typeof TO_RELAY & { headers: Record<string, string> } {
  return { ...TO_RELAY, headers: keyHeaders(key) };
}

/** `address` is a relay's origin. */
export interface PairingCommands {
  keepRelayKey(input: { address: string; key: string }): void;
  relayKey(input: { address: string }): string | undefined;
}

export interface RelayHello {
  /** The relay's spare addresses, under the name that released apps read. A browser opens six connections to each. */
  lanes: string[];
  /**
   * Where the relay has a key, this opens one socket soon after, as its subprotocol. A page can give a socket no
   * other header, and proxies log that one, so it must not be the key.
   */
  ticket?: string;
}

/** One request. The relay follows no redirect: each hop is a request of its own, and is judged afresh. */
export interface RelayRequest {
  url: string;
  /** Absent: GET. */
  method?: string;
  body?: string;
  headers: Record<string, string>;
  /** For FTP, which has no Range header. Without `end`, the rest of the file. */
  slice?: Pick<Range, 'start'> & Partial<Range>;
  /** Absent: the body is sent as fast as the browser takes it, which is much faster than the app may read. */
  allowance?: Allowance;
}

/** How much of one reply's body the relay may send. The app raises it as it reads. */
export interface Allowance {
  id: string;
  upTo: number;
}

export interface HostHead {
  status: number;
  /** By lower-case name. Several Set-Cookie values are joined by newlines, other lists by commas. */
  headers: Record<string, string>;
  /** The body will go on past a Content-Length that is too small. */
  showsEnd?: boolean;
}

export type FailureReason =
  | `certificate-${'date' | 'name' | 'chain' | 'untrusted'}`
  | `proxy-${'setting' | 'down' | 'login' | 'refused'}`
  | 'handshake'
  | 'no-tls'
  | 'placeholder-address'
  | 'malformed-reply'
  | 'two-lengths'
  | 'bad-request';

export interface RelayFailure {
  failure: 'refused' | 'unreachable' | 'cut' | 'other';
  reason?: FailureReason;
  /** What released apps show. */
  detail: string;
}

/** Holds a `HostHead` or a `RelayFailure` as percent-encoded JSON, so that none of it acts on the app. */
export const HEAD_HEADER = 'keepbytes-head';

/** The app sends JSON arrays of these on the socket. Without `request`, it hangs up on the one that has this id. */
export interface SocketCall {
  id: number;
  request?: RelayRequest;
}

/**
 * One step of a reply on the socket. A message is the length of a JSON array of these in four bytes, that array,
 * and then the bytes of each step that has a `size`.
 */
export interface ReplyStep {
  id: number;
  head?: HostHead | RelayFailure;
  size?: number;
  end?: 'clean' | 'cut';
}

/** The media type of an FTP folder's listing: a JSON array of `FolderEntry`. */
export const FOLDER_TYPE = 'application/x-keepbytes-folder+json';

export interface FolderEntry {
  name: string;
  /** The name as it stands in a link, where the server does not hold it in UTF-8. */
  segment?: string;
  type: 'file' | 'folder' | 'link';
  /** 0 where the listing gives none. */
  size: number;
}
