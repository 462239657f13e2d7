import { KiB, type Bytes } from '../model/bytes';
import type { Route } from '../model/download';
import type { ProblemError } from '../model/problem';
import { headOf } from './http/head';
import { refusalOf } from './http/status';
import type { Reply } from './ports';

const READ_AHEAD = 256 * KiB;

/**
 * Reads from the first moment and stays a little ahead of the caller, because Chromium discards unread bytes
 * when a stream errors. The error reaches the caller only after every byte that came before it.
 */
export function readerOf(body: ReadableStream<Bytes> | null): Reply['read'] {
  if (!body) return async () => undefined;
  const reader = body.getReader();
  const arrived: Bytes[] = [];
  let waiting = 0;
  let pending: Promise<void> | undefined;
  let end: { error?: unknown } | undefined;

  function readAhead(): void {
    if (pending || end || waiting >= READ_AHEAD) return;
    pending = reader.read().then(
      ({ value }) => {
        pending = undefined;
        if (!value) end = {};
        else if (value.length > 0) arrived.push(value);
        waiting += value?.length ?? 0;
        readAhead();
      },
      (error: unknown) => {
        pending = undefined;
        end = { error };
      },
    );
  }

  readAhead();
  return async () => {
    while (arrived.length === 0 && !end) await pending;
    const bytes = arrived.shift();
    if (!bytes && end && 'error' in end) throw end.error;
    waiting -= bytes?.length ?? 0;
    readAhead();
    return bytes;
  };
}

/** `asked` is the address that the request named. */
export function replyOf(response: Response, asked = response.url, route: Route = 'direct'): Reply {
  return {
    status: response.status,
    url: response.redirected ? response.url : asked,
    header: (name) => response.headers.get(name) ?? undefined,
    // Only a same-origin or data: response is `basic`. Any other may have headers that it does not expose.
    showsAllHeaders: response.type === 'basic',
    route,
    read: readerOf(response.body),
  };
}

export { readUpTo } from './http/body';
export { backoffMs, BACKOFFS } from './http/policies';

export { headOf };

/** What an unsuccessful status means, by the table that downloads use too. */
export function refusalIn(reply: Reply): ProblemError {
  return refusalOf(headOf(reply), reply.url, Date.parse(reply.header('date') ?? '') || 0);
}
