// Rows of the fault table for links that do not last, and connections that give little.
import type { Expected, Fault } from './faults';
import {
  changing,
  cutAfter,
  firstThen,
  honest,
  page,
  withoutRanges,
  type Behaviour,
} from './faults-behaviour';

const CONSISTENT: Expected = { outcome: 'finish', proof: ['consistent'] };

/** Behaves as `serve` for so many requests, or for so long from the first, and then as `spent`. */
export function goodFor(
  { requests = Infinity, ms = Infinity }: { requests?: number; ms?: number },
  serve: Behaviour,
  spent: Behaviour = () => page(403),
): Behaviour {
  let until: number | undefined;
  return (asked) => (requests-- > 0 && asked.now < (until ??= asked.now + ms) ? serve : spent)(asked);
}

/** After so many bytes, a byte every five seconds. */
export function dripping(serve: Behaviour, dripsAfter = 0): Behaviour {
  return changing(serve, (reply) => ({ ...reply, dripsAfter }));
}

export const LASTING: Fault[] = [
  ...[3, 5, 8].map((requests): Fault => ({
    name: `the link works ${requests} times`,
    size: 6_000_011,
    serve: (file) => goodFor({ requests }, honest(file)),
    expected: CONSISTENT,
  })),
  {
    name: 'the link expires while its first replies arrive',
    size: 6_000_011,
    serve: (file) => goodFor({ ms: 200 }, honest(file)),
    expected: CONSISTENT,
  },
  {
    name: 'the first connection gives a byte every 5 s',
    serve: (file) => firstThen(dripping(honest(file)), honest(file)),
    expected: CONSISTENT,
  },
  {
    name: 'with no ranges, the first connection slows to a byte every 5 s',
    serve: (file) => firstThen(dripping(withoutRanges(file), 100_000), withoutRanges(file)),
    expected: CONSISTENT,
  },
  {
    name: 'every connection is cut after 100 kB',
    size: 600_011,
    serve: (file) => changing(honest(file), (reply) => cutAfter(reply, 100_000)),
    expected: CONSISTENT,
  },
];
