import type { Reply } from '../../engine/ports';
import { KiB, type Bytes } from '../../lib/bytes';
import type { HostHead, RelayRequest } from '../../model/net/relay';
import type { Upstream } from './upstream';

const READ_AHEAD = 256 * KiB;

/** Makes a request, and gives its body at the reader's pace. A cut is thrown after every byte that came before it. */
export function pull(
  upstream: Upstream,
  request: RelayRequest,
  signal: AbortSignal,
): Promise<{ head: HostHead; read: Reply['read'] }> {
  const arrived: Bytes[] = [];
  let unread = 0;
  let end: 'clean' | 'cut' | undefined;
  let wakeReader: (() => void) | undefined;
  let wakeWriter: (() => void) | undefined;

  function write({ buffer, byteOffset, length }: Buffer): Promise<void> | void {
    signal.throwIfAborted();
    // A Buffer's `slice` makes no copy, where its readers count on one.
    if (length > 0) arrived.push(new Uint8Array(buffer as ArrayBuffer, byteOffset, length));
    unread += length;
    wakeReader?.();
    if (unread >= READ_AHEAD) return new Promise((resolve) => (wakeWriter = resolve));
  }

  async function read(): Promise<Bytes | undefined> {
    while (arrived.length === 0 && !end && !signal.aborted)
      await new Promise<void>((resolve) => (wakeReader = resolve));
    signal.throwIfAborted();
    const bytes = arrived.shift();
    if (!bytes && end === 'cut') throw new TypeError('The connection was cut');
    if ((unread -= bytes?.length ?? 0) < READ_AHEAD) wakeWriter?.();
    return bytes;
  }

  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const finish = (how: typeof end, error?: unknown): void => {
      end = how;
      reject(error);
      wakeReader?.();
      wakeWriter?.();
    };
    signal.addEventListener('abort', () => finish('cut', signal.reason));
    upstream(request, (head) => (resolve({ head, read }), write), signal).then(
      () => finish('clean'),
      (error: unknown) => finish('cut', error),
    );
  });
}
