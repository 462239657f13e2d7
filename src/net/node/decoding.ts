import { Transform } from 'node:stream';
import { createBrotliDecompress, createInflate, createInflateRaw } from 'node:zlib';
import { Decompress } from 'fzstd';
import type { Write } from './http-message';
import type { Upstream } from './upstream';

/** By content encoding, given the body's first bytes. Some servers send `deflate` without zlib's header. */
const DECODERS = new Map<string, (first: Buffer) => Transform>([
  ['br', () => createBrotliDecompress()],
  ['zstd', zstdDecoder],
  ['deflate', ([method = 0]) => ((method & 0xf) === 8 ? createInflate() : createInflateRaw())],
]);
/** They describe the encoded bytes. */
const OF_ENCODED = /^(content-encoding|content-length|(repr-|content-)?digest)$/;

/** Undoes the content encodings that a page cannot. Gzip is left to it, since a `.gz` file must stay packed. */
export function decoding(upstream: Upstream): Upstream {
  return async (request, open, signal) => {
    let decoder: Transform | undefined;
    let passed: Promise<void> | undefined;
    try {
      await upstream(
        request,
        (head) => {
          const create = DECODERS.get(head.headers['content-encoding']?.trim().toLowerCase() ?? '');
          if (!create || head.status !== 200 || request.method === 'HEAD') return open(head);
          const headers = Object.entries(head.headers).filter(([name]) => !OF_ENCODED.test(name));
          const write = open({ ...head, headers: Object.fromEntries(headers) });
          return async (bytes) => {
            const stream = (decoder ??= create(bytes));
            if (!passed) (passed = pass(stream, write)).catch(() => undefined);
            // A decoder that fails, or has met its stream's end, may never call back.
            await new Promise<void>((resolve) => {
              const done = (): void => (stream.off('close', done), resolve());
              stream.once('close', done).write(bytes, done);
            });
            if (stream.destroyed) await passed;
          };
        },
        signal,
      );
      decoder?.end();
      await passed;
    } finally {
      decoder?.destroy();
    }
  };
}

async function pass(decoder: Transform, write: Write): Promise<void> {
  for await (const bytes of decoder) await write(bytes as Buffer);
}

function zstdDecoder(): Transform {
  const zstd = new Decompress((bytes) => void (bytes.length && stream.push(Buffer.from(bytes))));
  const feed = (bytes: Uint8Array, isLast: boolean, done: (error?: Error) => void): void => {
    try {
      zstd.push(bytes, isLast);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
  const stream = new Transform({
    // The decoder holds on to what it is given.
    transform: (bytes: Buffer, _, done) => feed(new Uint8Array(bytes), false, done),
    flush: (done) => feed(new Uint8Array(), true, done),
  });
  return stream;
}
