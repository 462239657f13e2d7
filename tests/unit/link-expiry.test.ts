import { expect, test } from 'vitest';
import { expiryOf } from '../../src/formats/links/link-expiry';

const NOON = Date.UTC(2030, 0, 2, 12);

test.each([
  ['X-Amz-Date=20300102T110000Z&X-Amz-Expires=3600&X-Amz-Signature=a', NOON],
  ['x-goog-date=20300102T115900Z&x-goog-expires=60', NOON],
  [`Expires=${NOON / 1000}&Signature=a`, NOON],
  ['se=2030-01-02T12%3A00%3A00Z&sig=a', NOON],
  [`hdnts=st=1~exp=${NOON / 1000}~hmac=a`, NOON],
  ['', undefined],
  ['se=2030', undefined],
  ['expires=3600', undefined],
  ['X-Amz-Date=20300102T110000Z', undefined],
])('?%s', (query, expiry) => expect(expiryOf(`https://example.org/file?${query}`)).toBe(expiry));
