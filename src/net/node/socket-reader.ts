import type { Socket } from 'node:net';
import { KiB } from '../../lib/bytes';
import { RelayError } from './failure';
import { inTurn } from './turns';

const READ_AHEAD = 128 * KiB;
/** TLS gives parts no larger than this. */
const RECORD = 16 * KiB;

/** Reads a socket at the caller's pace. Unlike a stream's iterator, it gives every byte that came before a cut. */
export class SocketReader {
  private readonly arrived: Buffer[] = [];
  private size = 0;
  private end?: 'closed' | 'cut';
  private wake?: () => void;

  constructor(readonly socket: Socket) {
    socket.on('data', this.onData);
    socket.on('end', () => this.onEnd('closed'));
    socket.on('error', () => this.onEnd('cut'));
    socket.on('close', () => this.onEnd('cut'));
  }

  /** Whether a read would answer at once, with bytes or with the end. */
  get isReady(): boolean {
    return this.size > 0 || this.end !== undefined;
  }

  /** Waits until `isReady`, for at most `ms`. */
  async ready(ms?: number): Promise<boolean> {
    if (this.isReady) return true;
    const timer = ms === undefined ? undefined : setTimeout(() => this.wake?.(), ms);
    this.socket.resume();
    await new Promise<void>((resolve) => (this.wake = resolve));
    this.wake = undefined;
    clearTimeout(timer);
    return this.isReady;
  }

  /** Up to `most` bytes, or undefined once the host has closed the connection. */
  async read(most = Infinity): Promise<Buffer | undefined> {
    if (!this.isReady) await this.ready();
    // Each part has a fixed cost in every layer above.
    if (most >= this.size && this.arrived.length > 1 && this.arrived.every(({ length }) => length <= RECORD))
      return this.takeAll();
    const bytes = this.arrived.shift();
    if (!bytes && this.end === 'cut') throw new RelayError('cut');
    if (!bytes) return undefined;
    this.size -= bytes.length;
    if (bytes.length <= most) return bytes;
    this.unread(bytes.subarray(most));
    return bytes.subarray(0, most);
  }

  /** One line as Latin-1, without its LF or CRLF. */
  async line(longest: number): Promise<string> {
    for (let line = ''; line.length <= longest;) {
      const bytes = await this.read();
      if (!bytes) throw new RelayError('cut');
      const end = bytes.indexOf('\n');
      line += bytes.toString('latin1', 0, end < 0 ? undefined : end);
      if (end < 0) continue;
      this.unread(bytes.subarray(end + 1));
      return line.endsWith('\r') ? line.slice(0, -1) : line;
    }
    throw new RelayError('malformed-reply');
  }

  /** The lines before the first empty one, if they have all arrived in one part, as a reply's head nearly always has. */
  linesAtHand(longest: number): string[] | undefined {
    const [bytes] = this.arrived;
    const end = bytes?.indexOf('\r\n\r\n') ?? -1;
    if (!bytes || end < 0 || end > longest) return undefined;
    const lines = bytes
      .toString('latin1', 0, end + 4)
      .split(/\r?\n/)
      .slice(0, -2);
    if (lines.includes('')) return undefined;
    this.size -= bytes.length;
    this.arrived.shift();
    this.unread(bytes.subarray(end + 4));
    return lines;
  }

  unread(bytes: Buffer): void {
    if (bytes.length > 0) this.arrived.unshift(bytes);
    this.size += bytes.length;
  }

  /** Hands the socket on, as to TLS after a proxy's answer. */
  release(): Socket {
    this.socket.off('data', this.onData).pause();
    if (this.size > 0) this.socket.unshift(Buffer.concat(this.arrived));
    return this.socket;
  }

  private takeAll(): Buffer {
    this.size = 0;
    return Buffer.concat(this.arrived.splice(0));
  }

  private readonly onData = (bytes: Buffer): void => {
    this.arrived.push(bytes);
    this.size += bytes.length;
    if (this.size >= READ_AHEAD) this.socket.pause();
    if (this.wake) inTurn(this.wake);
  };

  private onEnd(end: 'closed' | 'cut'): void {
    this.end ??= end;
    this.wake?.();
  }
}
