// The reply that shows a clicked link to work is also the one that the engine reads, so no request is spent on a test.
import type { Reply, Send } from '../../../../engine/ports';
import { parseContentRange } from '../../../../formats/http/http-range';
import type { FileSpec } from '../../../../model/download';
import { isSameFile, lengthOf, type Headed } from './identity';

const WITHIN_MS = 10_000;

const offered = new Map<string, { reply: Reply; connection: AbortController }>();

/**
 * Asks for the file again, and runs `use` if the reply is of the file that the tab got, from a server with ranges.
 * Meanwhile that reply answers the next request for the whole file.
 */
export function withFirstReply<T>(
  send: Send,
  { url, headers, suppliedBy, clickedOn }: FileSpec,
  clicked: Headed,
  use: () => Promise<T>,
): Promise<T | undefined> {
  return navigator.locks.request(`first-reply ${url}`, async () => {
    const connection = new AbortController();
    const timer = setTimeout(() => connection.abort(), WITHIN_MS);
    const range = { start: 0, end: Infinity };
    const reply = await send({ url, headers, suppliedBy, clickedOn, range, signal: connection.signal })
      .catch(() => undefined)
      .finally(() => clearTimeout(timer));
    if (!reply || totalOf(reply) !== lengthOf(clicked) || !isSameFile(clicked, reply))
      return void connection.abort();
    offered.set(url, { reply, connection });
    try {
      return await use();
    } finally {
      if (offered.delete(url)) connection.abort();
    }
  });
}

/** Undefined where the server shows no sign of ranges. */
function totalOf(reply: Reply): number | undefined {
  if (reply.status === 200) return reply.header('accept-ranges') === 'bytes' ? lengthOf(reply) : undefined;
  const stated = parseContentRange(reply.header('content-range'));
  return reply.status === 206 && stated?.range?.start === 0 ? stated.total : undefined;
}

export function withOfferedReplies(send: Send): Send {
  return async (request) => {
    const { url, range, signal } = request;
    const offer = range?.start === 0 && range.end === Infinity ? offered.get(url) : undefined;
    if (!offer) return send(request);
    signal.throwIfAborted();
    offered.delete(url);
    signal.addEventListener('abort', () => offer.connection.abort(signal.reason));
    return offer.reply;
  };
}
