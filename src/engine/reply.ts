import { partsOf } from '../lib/buffers';
import { KiB, type Bytes } from '../lib/bytes';
import type { Route } from '../model/download';
import type { ProblemError } from '../model/problem';
import { headOf } from './http/head';
import { refusalOf } from './http/status';
import type { FileRequest, Reply } from './ports';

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

/** A reply's body: as a Blob if it has just the length that the request gave for that, and else as a stream. */
export function bodyOf(
  response: Response,
  { blobLength }: Pick<FileRequest, 'blobLength'>,
  length: string | null | undefined,
): Pick<Reply, 'read' | 'slice'> {
  if (!blobLength || blobLength !== Number(length)) return { read: readerOf(response.body) };
  const loading = response.blob();
  loading.catch(() => undefined);
  let blob: Blob | undefined;
  let parts: ReturnType<typeof partsOf> | undefined;
  return {
    slice: ({ start, end }) => blob?.slice(start, end),
    async read() {
      blob ??= await loading;
      return (await (parts ??= partsOf(blob)).next()).value;
    },
  };
}

/** `asked` is the address that the request named. */
export function replyOf(
  response: Response,
  asked = response.url,
  route: Route = 'direct',
  request: Pick<FileRequest, 'blobLength'> = {},
): Reply {
  return {
    status: response.status,
    url: response.redirected ? response.url : asked,
    header: (name) => response.headers.get(name) ?? undefined,
    // Only a same-origin or data: response is `basic`. Any other may have headers that it does not expose.
    showsAllHeaders: response.type === 'basic',
    route,
    ...bodyOf(response, request, response.headers.get('content-length')),
  };
}

export { readUpTo } from './http/body';
export { backoffMs, BACKOFFS } from './http/policies';
export { headOf };

/** What an unsuccessful status means, by the table that downloads use too. */
export function refusalIn(reply: Reply): ProblemError {
  return refusalOf(headOf(reply), reply.url, Date.parse(reply.header('date') ?? '') || 0);
}
