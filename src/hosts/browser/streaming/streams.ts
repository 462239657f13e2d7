// A worker answers a hidden frame's request with a stream, which Chromium takes as one of its own downloads.
import { create as contentDisposition } from 'content-disposition';
import { segmentsOf } from '../../../formats/files/paths';
import type { Entry } from '../../../jobs/entries/entry';
import { SaveCancelled } from '../../../save/save';

/**
 * Under the worker's scope. Resume in the browser's list passes the worker by, and saves what the app's host answers
 * under the file's name. Many hosts give the app's page for any path, but they refuse one with a broken escape.
 */
export const STREAMS = new URL('saving/%/', location.href).href;

/** Whatever the bytes are, they are never shown as a page of this origin. */
const NEVER_A_PAGE = {
  'content-type': 'application/octet-stream',
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; sandbox allow-downloads",
};

/** One entry's way to the browser. */
export interface Stream {
  /** It cannot be guessed, and answers once. */
  address: string;
  /** The browser has asked for it. Never settles otherwise. */
  taken: Promise<void>;
  /** Every byte has been handed over. Rejects with `SaveCancelled` where the browser stops reading. */
  ended: Promise<void>;
}

const offered = new Map<string, () => Response>();

export function nameOfEntry({ path }: Entry): string {
  return segmentsOf(path).at(-1)!;
}

export function untakenAddresses(): string[] {
  return [...offered.keys()];
}

/** For the worker's `fetch` event. */
export function answerStream(event: { request: Request; respondWith(response: Response): void }): void {
  const { url, destination } = event.request;
  if (!url.startsWith(STREAMS)) return;
  const respond = destination === 'iframe' ? offered.get(url) : undefined;
  event.respondWith(respond?.() ?? new Response(null, { status: 204 }));
}

/**
 * Chromium keeps the file of a stream that is closed short, and deletes that of one which errors. So it is closed in
 * one place only, where the entry has ended. `label` shows in the address.
 */
export function offerStream(entry: Entry, signal: AbortSignal, label = ''): Stream {
  signal.throwIfAborted();
  const address = `${STREAMS}${crypto.randomUUID()}?${label}`;
  const [taken, ended] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const parts = entry.read()[Symbol.asyncIterator]();
  let controller: ReadableStreamDefaultController;
  const fail = (error: unknown): void => {
    offered.delete(address);
    controller.error(error);
    ended.reject(error);
  };
  const body = new ReadableStream(
    {
      start: (given) => void (controller = given),
      pull: () =>
        parts
          .next()
          .then(({ done, value }) => {
            if (!done) return controller.enqueue(value);
            controller.close();
            ended.resolve();
          })
          .catch(fail),
      cancel: () => fail(new SaveCancelled()),
    },
    // Nothing is read before the browser asks.
    { highWaterMark: 0 },
  );
  const headers = {
    ...NEVER_A_PAGE,
    'content-disposition': contentDisposition(nameOfEntry(entry)),
    ...(entry.size !== undefined && { 'content-length': String(entry.size) }),
  };
  signal.addEventListener('abort', () => fail(signal.reason));
  offered.set(address, () => {
    offered.delete(address);
    taken.resolve();
    return new Response(body, { headers });
  });
  return { address, taken: taken.promise, ended: ended.promise };
}
