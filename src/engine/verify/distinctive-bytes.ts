import type { Bytes } from '../../model/bytes';

/** Fewer bytes than this match in too many places to show a position. */
export const LEAST_EVIDENCE = 16;

/** False for zeros and other repeating fill, which match just as well when shifted. */
export function isDistinctive(bytes: Bytes): boolean {
  if (bytes.length < LEAST_EVIDENCE) return false;
  for (let period = 1; period <= bytes.length / 2; period++) {
    let index = period;
    while (index < bytes.length && bytes[index] === bytes[index - period]) index++;
    if (index === bytes.length) return false;
  }
  return true;
}

/** The offset of the first or last stretch of `size` bytes that is distinctive. */
export function findDistinctive(bytes: Bytes, size: number, which: 'first' | 'last'): number | undefined {
  const furthest = Math.max(0, bytes.length - size);
  // Stretches overlap, so that the border between two kinds of fill falls inside one.
  for (let step = 0; step < furthest + size / 2; step += size / 2) {
    const start = which === 'first' ? Math.min(step, furthest) : Math.max(0, furthest - step);
    if (isDistinctive(bytes.subarray(start, start + size))) return start;
  }
  return undefined;
}
