import { RelayError } from './failure';
import type { ReplyHead, Write } from './http-message';
import type { SocketReader } from './socket-reader';

/** How long a host that was asked to hang up may take to do so, or to send more. */
export const LINGER_MS = 1500;
/** Past its announced length, only the host's hanging up shows where a body ends. */
const SILENCE_MS = 10_000;
/** A stray line end, or the start of another reply, is no part of the file. */
const NO_SURPLUS = /^(\r\n){0,2}($|HTTP\/1\.[01] )/;

/** Whether the body is said to run to the file's end, so that more bytes would mean a longer file. */
export function reachesEnd({ status, headers, framing }: ReplyHead): boolean {
  if (typeof framing !== 'number') return false;
  const [, last, total] = /(\d+)\/(\d+)$/.exec(headers['content-range'] ?? '') ?? [];
  return status === 200 || (status === 206 && Number(last) + 1 >= Number(total));
}

/** Passes on what follows a Content-Length that was too small. Waits `lingerMs` for its first byte. */
export async function readSurplus(reader: SocketReader, lingerMs: number, write: Write): Promise<void> {
  let held = Buffer.alloc(0);
  while (NO_SURPLUS.test(held.toString('latin1', 0, 64))) {
    if (held.includes('HTTP/')) return reader.unread(held);
    const isReady = lingerMs > 0 ? await reader.ready(lingerMs) : reader.isReady;
    // Many hosts reset a connection that they are done with.
    const bytes = isReady && (await reader.read().catch(() => undefined));
    if (!bytes) return;
    held = Buffer.concat([held, bytes]);
  }
  for (let bytes: Buffer | undefined = held; bytes; bytes = await reader.read()) {
    await write(bytes);
    if (!(await reader.ready(SILENCE_MS))) throw new RelayError('cut');
  }
}
