import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseContentRange, rangeHeader } from '../../src/formats/http/http-range';

test('a range comes back as it was asked for', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 2 ** 45 }), fc.integer({ min: 1, max: 2 ** 45 }), (start, size) => {
      const range = { start, end: start + size };
      const echoed = `${rangeHeader(range).replace('=', ' ')}/${range.end}`;
      expect(parseContentRange(echoed)).toEqual({ range, total: range.end });
    }),
    { seed: 1 },
  );
});

test('HTTP counts the last byte in', () => {
  expect(rangeHeader({ start: 0, end: 10 })).toBe('bytes=0-9');
  expect(rangeHeader({ start: 5, end: Infinity })).toBe('bytes=5-');
});

test.each([
  ['bytes=0-9/10', { range: { start: 0, end: 10 }, total: 10 }],
  [' Bytes 0 - 10 / 10 ', { range: { start: 0, end: 11 }, total: 10 }],
  ['bytes 5-9/*', { range: { start: 5, end: 10 } }],
  ['bytes */0', { total: 0 }],
  ['bytes */*', undefined],
  ['bytes 9-5/10', undefined],
  ['bytes 0-9/99999999999999999999', undefined],
  ['items 0-9/10', undefined],
  [undefined, undefined],
])('Content-Range %s', (value, expected) => {
  expect(parseContentRange(value)).toEqual(expected);
});
