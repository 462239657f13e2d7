import { brotliCompressSync, constants, deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { decoding } from '../../src/net/node/decoding';
import { text } from '../servers/faults-content';

const FILE = text(400_000);
const ENCODED = {
  br: brotliCompressSync(FILE, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }),
  deflate: deflateSync(FILE),
};

async function decoded(encoding: string, body: Buffer): Promise<Buffer> {
  const parts: Buffer[] = [];
  const upstream = decoding(async (_request, open) => {
    const write = open({ status: 200, headers: { 'content-encoding': encoding } });
    for (let start = 0; start < body.length; start += 7000) await write(body.subarray(start, start + 7000));
  });
  const keep = async (bytes: Buffer): Promise<void> => void parts.push(bytes);
  await upstream({ url: 'http://a.test/', headers: {} }, () => keep, new AbortController().signal);
  return Buffer.concat(parts);
}

test.each(Object.entries(ENCODED))('%s is undone, and fails if it ends halfway', async (encoding, body) => {
  expect((await decoded(encoding, body)).equals(FILE)).toBe(true);
  await expect(decoded(encoding, body.subarray(0, body.length >> 1))).rejects.toThrow();
});

test.each(['br', 'deflate', 'zstd'])('a body that is not %s fails', async (encoding) => {
  await expect(decoded(encoding, Buffer.alloc(50_000, 0xff))).rejects.toThrow();
});

test('a zstd frame that ends halfway fails', async () => {
  const half = Buffer.concat([Buffer.from('28b52ffd0058010010', 'hex'), FILE.subarray(0, 20_000)]);
  await expect(decoded('zstd', half)).rejects.toThrow();
});
