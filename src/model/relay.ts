import type { Range } from './range';

// What the app and the relay say to each other. Both calls are POSTs of plain text, which always carry an
// Origin and need no preflight.

export const DEFAULT_PORT = 8627;

/** The number changes when an older app could no longer use the relay. */
export const HELLO_PATH = '/relay/1/hello';
export const FETCH_PATH = '/relay/1/fetch';

export interface RelayHello {
  /** More addresses of this relay. A browser opens six connections to each. */
  lanes: string[];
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
}

export interface HostHead {
  status: number;
  /** By lower-case name. Several Set-Cookie values are joined by newlines, all others by commas. */
  headers: Record<string, string>;
}

export interface RelayFailure {
  failure: 'refused' | 'unreachable' | 'cut' | 'other';
  detail: string;
}

/** Holds a `HostHead` or a `RelayFailure` as percent-encoded JSON, so that none of it acts on the app. */
export const HEAD_HEADER = 'keepbytes-head';

/** The media type of an FTP folder's listing: a JSON array of `FolderEntry`. */
export const FOLDER_TYPE = 'application/x-keepbytes-folder+json';

export interface FolderEntry {
  name: string;
  type: 'file' | 'folder' | 'link';
  size: number;
}
