// What a server does, as functions from a request to a described reply. Nothing here touches a socket or a clock.

export interface Asked {
  method: string;
  /** With its query. */
  path: string;
  /** By lower-case name. */
  headers: Record<string, string | undefined>;
  /** Milliseconds since 1970. */
  now: number;
  /** Replies that are being sent already. */
  open: number;
}

export interface Described {
  status: number;
  /** By lower-case name. A client reads no further than `content-length`; without one the body is chunked. */
  headers: Record<string, string | undefined>;
  body: Buffer;
  /** Where in the file the body really comes from. Absent when it is not part of the file. */
  offset?: number;
  /** After the body: the connection breaks, falls silent, or repeats the body. `drop` sends nothing at all. */
  ending?: 'cut' | 'stall' | 'endless' | 'drop';
  delayMs?: number;
  /** After this many bytes of the body, one more comes every `DRIP_MS`. */
  dripsAfter?: number;
  /** No CORS header, as on nginx's error pages. */
  bare?: boolean;
}

export type Behaviour = (asked: Asked) => Described;

export const DRIP_MS = 5000;

export const OLD_DATE = 'Tue, 03 Mar 2020 10:00:00 GMT';
export const NEW_DATE = 'Wed, 04 Mar 2020 11:30:00 GMT';
export const NEW_VERSION = { etag: '"second"', 'last-modified': NEW_DATE };
export const NO_VALIDATORS = { etag: undefined, 'last-modified': undefined };

/** How much of a file `midway` lets through before the fault begins. */
export const MIDWAY = 0.4;

export function page(
  status: number,
  words = `Error ${status}`,
  headers: Described['headers'] = {},
): Described {
  const body = Buffer.from(
    `<!DOCTYPE html><html><head><title>${words}</title></head><body>${words}</body></html>`,
  );
  return {
    status,
    body,
    headers: { 'content-type': 'text/html', 'content-length': `${body.length}`, ...headers },
  };
}

export function redirect(location: string): Described {
  return page(302, 'Found', { location });
}

export const dropped: Behaviour = () => ({ status: 0, headers: {}, body: Buffer.alloc(0), ending: 'drop' });

/** Half-open, with `Infinity` for an open end. */
export function rangeOf({ headers }: Pick<Asked, 'headers'>): { start: number; end: number } | undefined {
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? '') ?? [];
  return first ? { start: Number(first), end: last ? Number(last) + 1 : Infinity } : undefined;
}

/** A correct server. An `undefined` in `extra` takes that header away. */
export function honest(file: Buffer, extra: Described['headers'] = {}): Behaviour {
  const common = {
    'content-type': 'application/octet-stream',
    'accept-ranges': 'bytes',
    etag: '"first"',
    'last-modified': OLD_DATE,
    ...extra,
  };
  return (asked) => {
    const condition = asked.headers['if-range'];
    const stale = condition && condition !== common.etag && condition !== common['last-modified'];
    const range = stale ? undefined : rangeOf(asked);
    if (!range)
      return {
        status: 200,
        body: file,
        offset: 0,
        headers: { 'content-length': `${file.length}`, ...common },
      };
    if (range.start >= file.length)
      return page(416, undefined, { 'content-range': `bytes */${file.length}` });
    const body = file.subarray(range.start, range.end);
    const position = `bytes ${range.start}-${range.start + body.length - 1}/${file.length}`;
    const headers = { 'content-length': `${body.length}`, 'content-range': position, ...common };
    return { status: 206, body, offset: range.start, headers };
  };
}

export function withHeaders(reply: Described, headers: Described['headers']): Described {
  return { ...reply, headers: { ...reply.headers, ...headers } };
}

/** Changes the replies that carry the file, and leaves errors and redirects alone. */
export function changing(serve: Behaviour, change: (reply: Described, asked: Asked) => Described): Behaviour {
  return (asked) => {
    const reply = serve(asked);
    return reply.offset === undefined ? reply : change(reply, asked);
  };
}

export function ignoring(header: string, serve: Behaviour): Behaviour {
  return (asked) => serve({ ...asked, headers: { ...asked.headers, [header]: undefined } });
}

export function withoutRanges(file: Buffer, extra: Described['headers'] = {}): Behaviour {
  return ignoring('range', honest(file, { 'accept-ranges': undefined, ...extra }));
}

/** Serves another range than the one asked for, and says which. */
export function moving(serve: Behaviour, move: (start: number, end: number) => [number, number]): Behaviour {
  return (asked) => {
    const range = rangeOf(asked);
    if (!range) return serve(asked);
    const [start, end] = move(range.start, range.end);
    const moved = `bytes=${start}-${end === Infinity ? '' : end - 1}`;
    return serve({ ...asked, headers: { ...asked.headers, range: moved } });
  };
}

/** Announces the range that was asked for, and fills it from another place in the file. */
export function misplacing(file: Buffer, place: (start: number) => number): Behaviour {
  return changing(honest(file), (reply) => {
    const offset = place(reply.offset!);
    return { ...reply, offset, body: file.subarray(offset, offset + reply.body.length) };
  });
}

export function cutAfter(reply: Described, bytes: number): Described {
  return reply.body.length > bytes ? { ...reply, body: reply.body.subarray(0, bytes), ending: 'cut' } : reply;
}

/**
 * Serves part of the file, breaks the connection, and behaves as `after` from then on. Every client so meets
 * the fault with bytes in hand, however it splits the file.
 */
export function midway(file: Buffer, before: Behaviour, after: Behaviour = before, pauseMs = 500): Behaviour {
  let left = Math.floor(file.length * MIDWAY);
  let resumesAt: number | undefined;
  return (asked) => {
    if (resumesAt !== undefined) return { delayMs: Math.max(0, resumesAt - asked.now), ...after(asked) };
    const reply = before(asked);
    if (asked.method === 'HEAD' || reply.offset === undefined) return reply;
    const allowed = cutAfter(reply, left);
    left -= allowed.body.length;
    if (allowed !== reply) resumesAt = asked.now + pauseMs;
    return allowed;
  };
}

/** Behaves as `during` for `ms` from the first request that reaches it. */
export function forAWhile(
  ms: number,
  during: (asked: Asked, until: number) => Described,
  after: Behaviour,
): Behaviour {
  let until: number | undefined;
  return (asked) => (asked.now < (until ??= asked.now + ms) ? during(asked, until) : after(asked));
}

/** Behaves as `first` for one GET. */
export function firstThen(first: Behaviour, later: Behaviour): Behaviour {
  let asked = false;
  return (request) => {
    const serve = asked ? later : first;
    asked ||= request.method === 'GET';
    return serve(request);
  };
}

/** Takes each behaviour in turn, one for each request. */
export function rotating(...behaviours: Behaviour[]): Behaviour {
  let turn = 0;
  return (asked) => behaviours[turn++ % behaviours.length]!(asked);
}
