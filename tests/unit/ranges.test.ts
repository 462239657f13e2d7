import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fairSpan, nextGap, partOf } from '../../src/engine/transfer/range-sizes';
import { DEFAULT_TUNING } from '../../src/engine/tuning';
import { isDistinctive } from '../../src/engine/ingest/seams';
import { GiB } from '../../src/lib/bytes';
import { addRange, gapsIn, subtractRanges, type Range, type RangeSet } from '../../src/lib/range';

const SEEDED = { seed: 1 };
const range = fc.tuple(fc.nat(60), fc.nat(20)).map(([start, length]) => ({ start, end: start + length }));
const offsetsOf = (ranges: readonly Range[]) =>
  new Set(
    ranges.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, index) => start + index)),
  );
const setOf = (ranges: Range[]) => ranges.reduce<RangeSet>(addRange, []);

test('adding ranges in any order gives their union, sorted and apart', () => {
  fc.assert(
    fc.property(fc.array(range), (ranges) => {
      const set = setOf(ranges);
      expect(offsetsOf(set)).toEqual(offsetsOf(ranges));
      set.slice(1).forEach(({ start }, index) => expect(start).toBeGreaterThan(set[index]!.end));
    }),
    SEEDED,
  );
});

test('subtracting and finding gaps agree with sets of offsets', () => {
  fc.assert(
    fc.property(fc.array(range), range, (ranges, window) => {
      const [held, inside] = [offsetsOf(ranges), offsetsOf([window])];
      expect(offsetsOf(subtractRanges(setOf(ranges), [window]))).toEqual(
        new Set([...held].filter((at) => !inside.has(at))),
      );
      expect(offsetsOf(gapsIn(setOf(ranges), window))).toEqual(
        new Set([...inside].filter((at) => !held.has(at))),
      );
    }),
    SEEDED,
  );
});

test('10 GiB takes hundreds of requests, not thousands', () => {
  let needed: RangeSet = [{ start: 0, end: 10 * GiB }];
  let requests = 0;
  for (; needed.length; requests++) {
    const gap = nextGap(needed, needed, DEFAULT_TUNING)!;
    const next = partOf(gap, fairSpan(gap.end - gap.start, 6, 1, DEFAULT_TUNING), 'start');
    needed = subtractRanges(needed, [next]);
  }
  expect(requests).toBeGreaterThan(100);
  expect(requests).toBeLessThan(500);
});

test('repeating fill is not distinctive, and one odd byte makes it so', () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 1, maxLength: 16 }), fc.nat(255), (fill, odd) => {
      const bytes = Uint8Array.from({ length: 256 }, (_, index) => fill[index % fill.length]!);
      expect(isDistinctive(bytes)).toBe(false);
      bytes[odd]! ^= 1;
      expect(isDistinctive(bytes)).toBe(true);
    }),
    SEEDED,
  );
});
