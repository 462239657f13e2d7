import { expect, test } from 'vitest';
import { Host } from '../../src/engine/http/hosts';
import { withDefaults } from '../../src/model/settings';

/** One download that takes every connection it may. `speedOf` gives the bytes that arrive in a millisecond. */
function limitsOver(seconds: number, speedOf: (connections: number, second: number) => number) {
  let now = 0;
  const clock = { now: () => now, date: () => now, random: () => 0, after: () => () => {} };
  const host = new Host('https://host.test/', clock, () => withDefaults({ connectionsPerHost: 64 }));
  const user = { notify() {} };
  const limits = [host.limit];
  for (let open = 0; now < 1000 * seconds; now += 100) {
    for (; open > host.limit; open--) host.close(user);
    while (host.open(user)) open++;
    host.received(100 * speedOf(open, now / 1000));
    if (host.limit !== limits.at(-1)) limits.push(host.limit);
  }
  return limits;
}

test('connections double while each step pays', () => {
  expect(limitsOver(10, (connections) => 1000 * connections)).toEqual([6, 12, 24, 48, 64]);
});

test.each([
  ['quick parts of one file raise the limit', 200, true, 16],
  ['slow parts do not', 1400, true, 6],
  ['small files do not', 200, false, 6],
])('%s', (_, eachMs, areParts, limit) => {
  let now = 0;
  const clock = { now: () => now, date: () => now, random: () => 0, after: () => () => {} };
  const host = new Host('https://host.test/', clock, () => withDefaults({}));
  for (; now < 10_000; now += eachMs) {
    const users = Array.from({ length: host.limit }, () => ({ notify() {} })).filter((user) =>
      host.open(user),
    );
    for (const user of users) {
      host.received(10_000);
      if (areParts) host.partArrived();
      host.close(user);
    }
  }
  expect(host.limit).toBe(limit);
});

test('a step that brings nothing is undone', () => {
  expect(limitsOver(8, () => 6000)).toEqual([6, 12, 6]);
});

test('one poor moment undoes no step', () => {
  const speedOf = (connections: number, second: number) =>
    second > 3 && second < 4 ? 0 : 1000 * connections;
  expect(limitsOver(10, speedOf)).toEqual([6, 12, 24, 48, 64]);
});
