import { parseContentRange } from '../../formats/http/http-range';
import { mediaTypeOf, retryAfterOf } from '../../formats/http/reply-headers';
import type { Bytes } from '../../lib/bytes';
import type { Route } from '../../model/download';
import { isPlaceholderTag } from '../../model/net/placeholders';
import type { OtherKind } from '../../model/problem';
import type { Range } from '../../lib/range';
import type { Reply } from '../ports';

/** What can be seen of a reply before any of it is stored. */
export interface Head {
  status: number;
  /** The address that answered. */
  url: string;
  /** The same without its query. */
  place: string;
  route: Route;
  showsAllHeaders: boolean;
  showsEnd?: boolean;
  length?: number;
  /** From Content-Range. */
  range?: Range;
  total?: number;
  etag?: string;
  lastModified?: string;
  type?: string;
  charset?: string;
  encoded: boolean;
  chunked?: boolean;
  disposition?: string;
  /** The host says that its rate limit is used up. */
  limitSpent?: boolean;
  retryAfter?: string;
  date?: string;
  /** The first bytes of the body. */
  opening: Bytes;
  /** Of a first reply: the body ended cleanly within `opening`. */
  ended?: boolean;
  /** Of a first reply: what its signature shows it to be. */
  kind?: OtherKind;
}

export function headOf(reply: Reply, opening: Bytes = new Uint8Array()): Head {
  const { status, route, showsAllHeaders, showsEnd } = reply;
  const value = (name: string): string => reply.header(name)?.trim() ?? '';
  const url = reply.url.startsWith('data:') ? 'data:' : reply.url;
  return {
    status,
    route,
    showsAllHeaders,
    showsEnd,
    opening,
    url,
    place: url.replace(/\?.*/, ''),
    length: /^\d+$/.test(value('content-length')) ? Number(value('content-length')) : undefined,
    ...(value('content-range') ? parseContentRange(value('content-range')) : {}),
    ...(value('content-type') ? mediaTypeOf(value('content-type')) : {}),
    etag: isPlaceholderTag(value('etag'), value('last-modified')) ? undefined : value('etag'),
    lastModified: value('last-modified') || undefined,
    encoded: /gzip|deflate|br|zstd/i.test(value('content-encoding')),
    chunked: /chunked/i.test(value('transfer-encoding')),
    disposition: value('content-disposition') || undefined,
    retryAfter: retryAfterOf(value),
    limitSpent: retryAfterOf((name) => (name === 'retry-after' ? '' : value(name))) !== undefined,
    date: value('date') || undefined,
  };
}
