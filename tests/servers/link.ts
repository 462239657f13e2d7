import net from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { listen } from './ports';

/** What one connection is like. */
export interface Line {
  /** Bytes a second. */
  rate?: number;
  /** How long each request takes to reach the server. */
  delayMs?: number;
  cutAfterMs?: number;
  /**
   * Counted from the end of the first reply's head. The cut follows a second later, because Chromium drops the bytes
   * that a script has not yet read when it learns of one.
   */
  cutAfterBodyBytes?: number;
}

export interface LinkOptions {
  /** Bytes a second over all connections together. */
  totalRate?: number;
  /** Asked at each connection's first request; `index` counts from 0, and `open` are the lines still in use. */
  line?: (index: number, open: Line[]) => Line;
}

/** Lets bytes pass at a steady rate. It saves up for at most `SLACK_MS`, which makes up for late timers. */
class Pace {
  private static readonly SLACK_MS = 20;
  private freeAt = 0;

  constructor(private readonly rate = Infinity) {}

  /** How long to wait before sending them. */
  book(bytes: number) {
    const now = performance.now();
    this.freeAt = Math.max(this.freeAt, now - Pace.SLACK_MS) + (bytes / this.rate) * 1000;
    return this.freeAt - now;
  }
}

/** A slow, distant or unreliable network in front of a real server: a TCP proxy that never alters a byte. */
export class Link {
  /** Bytes passed to clients, heads included, and when the last of them went. */
  delivered = 0;
  lastDeliveredAt = 0;
  /** The longest time, since the first byte, in which none passed. */
  longestSilenceMs = 0;
  port = 0;
  private readonly server = net.createServer({ noDelay: true }, (client) => this.accept(client));
  private readonly sockets = new Set<net.Socket>();
  private readonly lines = new Set<Line>();
  private total = new Pace();
  private count = 0;

  private constructor(
    private readonly target: { host: string; port: number; origin: string },
    private options: LinkOptions,
  ) {}

  static async start(target: Link['target'], options: LinkOptions = {}) {
    const link = new Link(target, options);
    link.reshape(options);
    await link.up();
    return link;
  }

  url(file: { name: string }) {
    return `${new URL(this.target.origin).protocol}//127.0.0.1:${this.port}/${encodeURI(file.name)}`;
  }

  /** Connections that have carried a request and are still open. */
  get connections() {
    return this.lines.size;
  }

  /** The total rate applies at once, `line` to new connections. */
  reshape(options: LinkOptions) {
    this.options = options;
    this.total = new Pace(options.totalRate);
  }

  async up() {
    this.port = await listen(this.server, this.port);
  }

  /** Cuts every connection and refuses new ones. */
  async close() {
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const socket of this.sockets) socket.destroy();
    await closed;
  }

  private accept(client: net.Socket) {
    const upstream = net.connect({ host: this.target.host, port: this.target.port, noDelay: true });
    let line: Line | undefined;
    let cut: NodeJS.Timeout | undefined;
    this.sockets.add(client);
    for (const socket of [client, upstream]) socket.on('error', () => client.destroy());
    client.on('close', () => {
      this.sockets.delete(client);
      if (line) this.lines.delete(line);
      clearTimeout(cut);
      upstream.destroy();
    });
    client.on('data', (request) => {
      if (!line) {
        line = { ...this.options.line?.(this.count++, [...this.lines]) };
        this.lines.add(line);
        if (line.cutAfterMs) cut = setTimeout(() => client.destroy(), line.cutAfterMs);
        this.carry(upstream, client, line).then(
          () => client.end(),
          () => client.destroy(),
        );
      }
      if (line.delayMs) setTimeout(() => upstream.write(request), line.delayMs).unref();
      else upstream.write(request);
    });
  }

  private async carry(upstream: net.Socket, client: net.Socket, line: Line) {
    const own = new Pace(line.rate);
    let left: number | undefined;
    for await (const block of upstream as AsyncIterable<Buffer>) {
      left ??= block.indexOf('\r\n\r\n') + 4 + (line.cutAfterBodyBytes ?? Infinity);
      // A slow line trickles, and does not send a second's worth at a time.
      const step = Math.ceil(
        Math.min(line.rate ?? Infinity, this.options.totalRate ?? Infinity, 2 ** 30) / 50,
      );
      for (let offset = 0; offset < block.length; offset += step) {
        const part = block.subarray(offset, offset + Math.min(step, left));
        const wait = Math.max(own.book(part.length), this.total.book(part.length));
        if (wait > 0) await delay(wait);
        await new Promise<void>((sent, failed) => client.write(part, (e) => (e ? failed(e) : sent())));
        this.note(part.length);
        if ((left -= part.length) <= 0) return await delay(1000);
      }
    }
  }

  private note(bytes: number) {
    const now = Date.now();
    if (this.delivered) this.longestSilenceMs = Math.max(this.longestSilenceMs, now - this.lastDeliveredAt);
    this.delivered += bytes;
    this.lastDeliveredAt = now;
  }
}
