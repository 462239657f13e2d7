import { expect, test } from 'vitest';
import { Comparison } from '../../../src/jobs/video/same-video';
import { altered, noise } from '../../servers/faults-content';

const SEGMENT = noise(10_000);
const CUT_AFTER = 3000;

/** Holds the stored segment against a server that cuts every reply, and returns where each request began. */
async function compareWith(served: Buffer): Promise<number[]> {
  const starts: number[] = [];
  const stored = {
    tracks: [[{ url: 'http://a.test/0.ts' }]],
    holds: () => true,
    file: () => ({}),
    read: async () => SEGMENT,
  };
  const engine = {
    request({ range }, use) {
      const start = range?.start ?? 0;
      starts.push(start);
      const parts = [served.subarray(start, start + CUT_AFTER)];
      const isCut = start + CUT_AFTER < served.length;
      const read = async () => parts.pop() ?? (isCut ? Promise.reject(new Error('cut')) : undefined);
      return use({ status: range ? 206 : 200, read, url: 'http://a.test/0.ts', header: () => undefined });
    },
  };
  await new Comparison(engine, stored, (url) => ({ url }), new AbortController().signal).expectSame(
    stored.tracks,
  );
  return starts;
}

test('a video’s sample goes on from where it was cut', async () => {
  expect(await compareWith(SEGMENT)).toEqual([0, 3000, 6000, 9000]);
});

test('a difference past the cuts is found', async () => {
  await expect(compareWith(altered(SEGMENT, [0.95]))).rejects.toMatchObject({ problem: { kind: 'changed' } });
});
