import type { SocketReader } from './socket-reader';

/** Less than the five seconds after which Apache and Node hang up. */
const IDLE_MS = 4000;

/** Connections that are between two requests, by origin. */
export class ConnectionPool {
  private readonly idle = new Map<string, Map<SocketReader, NodeJS.Timeout>>();

  /** The most recently used one on which nothing has arrived meanwhile, not even its end. */
  take(origin: string): SocketReader | undefined {
    const reader = [...(this.idle.get(origin)?.keys() ?? [])].findLast(({ isReady }) => !isReady);
    if (reader) this.remove(origin, reader);
    reader?.socket.ref();
    return reader;
  }

  put(origin: string, reader: SocketReader): void {
    const timer = setTimeout(() => {
      this.remove(origin, reader);
      reader.socket.destroy();
    }, IDLE_MS);
    this.idle.set(origin, (this.idle.get(origin) ?? new Map()).set(reader, timer));
    // An idle connection must not keep a program from ending.
    timer.unref();
    reader.socket.unref().resume();
  }

  private remove(origin: string, reader: SocketReader): void {
    const readers = this.idle.get(origin);
    clearTimeout(readers?.get(reader));
    readers?.delete(reader);
    if (readers?.size === 0) this.idle.delete(origin);
  }
}
