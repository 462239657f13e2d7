import { readFile } from 'node:fs/promises';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { spanOf } from '../../../src/formats/media/segment-span';
import { ReadAhead, withLongReads } from '../../../src/jobs/video/export/read-ahead';
import { TrackCheck } from '../../../src/jobs/video/track-check';
import { removeFolder, scratchFolder } from '../../servers/files';
import { makeStream } from '../../servers/streams';

const MiB = 2 ** 20;
const PACKET = 188;
const root = scratchFolder('segments');
const inFolder = (name) => path.join(root, 'talk', name);
const read = async (name) => new Uint8Array(await readFile(inFolder(name)));
const segments = [0, 1, 2, 3].map((index) => ({ url: `index${index}.ts`, seconds: 1 }));

beforeAll(() => makeStream(root, 'talk'));
afterAll(() => removeFolder(root));

function without(bytes, from, to) {
  return Uint8Array.from([...bytes.subarray(0, from * PACKET), ...bytes.subarray(to * PACKET)]);
}

test('a segment that lacks packets in its middle is short', async () => {
  const bytes = await read('index1.ts');
  const count = bytes.length / PACKET;
  expect(spanOf(bytes)).toHaveProperty('streams');
  for (const share of [0.2, 0.4, 0.6])
    for (const lost of [3, 10]) {
      const from = Math.floor(count * share);
      expect(spanOf(without(bytes, from, from + lost)), `${lost} from ${from}`).toBe('short');
    }
});

test('a first segment that lacks its beginning is short', async () => {
  const findingWith = (first, seconds = 1) => {
    const stored = {
      holds: () => true,
      file: () => ({}),
      read: async (name) => (name === 'index0.ts' ? first : read(name)),
    };
    return new TrackCheck(
      stored as never,
      [{ ...segments[0], seconds }, ...segments.slice(1)],
      'video',
    ).advance(new AbortController().signal);
  };
  const bytes = await read('index0.ts');
  expect(await findingWith(bytes)).toBeUndefined();
  expect(await findingWith(bytes, 1.35), 'a playlist that is a little off').toBeUndefined();
  const late = without(bytes, 3, Math.floor((0.7 * bytes.length) / PACKET));
  expect(await findingWith(late)).toMatchObject({ fault: 'short', index: 0 });
});

test.each([
  [1000, 65],
  [4 * MiB, 3],
  [20 * MiB, 2],
])('segments of %i bytes are read once, at most %i at a time', async (size, most) => {
  const bytes = new Uint8Array(size);
  const items = Array.from({ length: 80 }, (_, index) => index);
  const loaded = [];
  const ahead = new ReadAhead(items, async (item) => (loaded.push(item), bytes));
  for (const index of items) {
    await ahead.at(index);
    expect(loaded).toEqual(items.slice(0, index + most));
  }
});

test('ranges in any order get their own bytes, and neighbours share a read', async () => {
  const file = new Uint8Array(20 * MiB);
  let reads = 0;
  const plain = async (_, range) => (reads++, file.subarray(range.start, range.end));
  const shared = withLongReads(plain);
  for (let start = 0; start < file.length; start += MiB) await shared('a', { start, end: start + MiB });
  expect(reads).toBe(3);
  await fc.assert(
    fc.asyncProperty(fc.nat(file.length - 1), fc.nat(12 * MiB), async (start, length) => {
      const bytes = await shared('a', { start, end: start + length });
      expect([bytes.byteOffset, bytes.length]).toEqual([start, Math.min(length, file.length - start)]);
    }),
    { seed: 1 },
  );
});
