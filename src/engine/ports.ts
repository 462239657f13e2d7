import type { Bytes } from '../lib/bytes';
import type { Algorithm } from '../model/checksum';
import type { Download, Route } from '../model/download';
import type { Range } from '../lib/range';
import type { Settings } from '../model/settings';
import type { Store } from '../storage/storage';
import type { Clock } from '../lib/waiting';

export interface FileRequest {
  url: string;
  /** For look-ups, such as a PROPFIND. Absent: GET. */
  method?: string;
  body?: string;
  /** A speed limit applies: take a route that can hold the host to it, if there is one. */
  bytesPerSecond?: number;
  /** The length of a range that is best taken whole, as a Blob: see `Reply.slice`. A cut then loses all of it. */
  blobLength?: number;
  /** Absent: a plain GET, whose content encoding the network removes. `end: Infinity` asks for the rest. */
  range?: Range;
  /** For the origin of `url` alone, never for one that it redirects to. */
  headers?: Record<string, string>;
  /** The file is itself gzip, so a content encoding is left on it where the route can do that. */
  keepEncoding?: boolean;
  /** A header that CORS may hide matters here: take a route that shows them all, if there is one. */
  wantsAllHeaders?: boolean;
  /** Return a 3xx reply as it is, where the route can, instead of following it. */
  manualRedirect?: boolean;
  /** A redirect to such an address is returned instead of followed. */
  stopsBefore?(url: string): boolean;
  /**
   * True: a page that leads to a file is followed. False: the file is a page. `only-to-a-file`: it is a page unless
   * that forwards to a file. Absent: no download asks.
   */
  followsPages?: boolean | 'only-to-a-file';
  /** Sent as Referer where the route can, unless `headers` has one. */
  referrer?: string;
  /** As in `FileSpec`. Absent where the user gave the address. */
  suppliedBy?: string;
  /** As in `FileSpec`. */
  clickedOn?: string;
  /** The browser's own cookies and passwords stay out of it, on every hop. */
  anonymous?: boolean;
  signal: AbortSignal;
}

export interface Reply {
  status: number;
  /** Where the redirects ended; the request's own `url` if there were none. */
  url: string;
  /** By lower-case name. */
  header(name: string): string | undefined;
  /** False where CORS may have hidden some. */
  showsAllHeaders: boolean;
  /** Its body goes on past a Content-Length that is too small, where a browser would cut it off. */
  showsEnd?: boolean;
  route: Route;
  /** `url` is good for this request only. */
  singleUse?: boolean;
  /** The next bytes, or undefined at a clean end. Rejects when the connection is cut or the signal aborts. */
  read(): Promise<Bytes | undefined>;
  /**
   * Bytes that have been read, where the body came as a Blob. Storing that costs half as much as making one. Each
   * part that such a reply reads, but for the first, is overwritten by the next.
   */
  slice?(range: Range): Blob | undefined;
  /** Gives back a part that `read` gave, once, so that its memory can take later bytes. */
  recycle?(part: Bytes): void;
}

export type Send = (request: FileRequest) => Promise<Reply>;

export interface Network {
  /**
   * Resolves on any HTTP status. Rejects with a `ProblemError` when there is no reply. Aborting the signal
   * releases the connection, and the caller always does so in the end.
   */
  request(request: FileRequest): Promise<Reply>;
  /** Throws a `ProblemError` for a link that can never be fetched from here. */
  admit(url: string): void;
}

export interface Hasher {
  update(bytes: Bytes): void;
  save(): Bytes;
  /** Lower-case hex. Ends the hasher. */
  digest(): string;
}

/** Rejects when `state` cannot be loaded, as after an update of the hashing library. */
export type CreateHasher = (algorithm: Exclude<Algorithm, 'git-sha1'>, state?: Bytes) => Promise<Hasher>;

/** What a host sets to suit itself. The simulation shrinks the sizes, which are in bytes, so that small files meet every path. */
export interface Tuning {
  /** How far a range reaches into its neighbour. */
  overlap: number;
  /** The most that is stored as one chunk. */
  chunk: number;
  /** No range shorter than this is worth a connection of its own. */
  minRange: number;
  /** How far past the unbroken prefix a range may start. */
  window: number;
  /** The most that is fetched again to prove a seam that lies in blank bytes. */
  bridge: number;
  /** How many connections a host gets before any trial has shown that more pay. */
  firstConnections?: number;
  /** Hashing bytes as they arrive costs less than reading them back, at any speed. */
  hashesOnArrival?: boolean;
}

export interface Ports {
  clock: Clock;
  network: Network;
  store: Store;
  createHasher: CreateHasher;
  /** The device is known to have neither Wi-Fi nor a cable. */
  isOffWifi?: () => boolean;
  tuning?: Tuning;
}

/** Hears of every change, for the tabs. */
export interface Listener {
  changed(download: Download): void;
  removed(keys: string[], groups: string[]): void;
  settingsChanged(settings: Settings): void;
  /** The engine has got work, or has none left. */
  busy(busy: boolean): void;
}
