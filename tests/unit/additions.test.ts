import 'fake-indexeddb/auto';
import { expect, test } from 'vitest';
import { idbAdditions } from '../../src/storage/idb/additions';
import { memoryAdditions } from '../../src/storage/memory/additions';

test.each([
  ['memory', memoryAdditions],
  ['IndexedDB', idbAdditions],
])('in %s, a link that had no row is forgotten with the last row of its addition', async (_, open) => {
  const additions = open();
  const unused = { link: 'typo' };
  for (const links of [['a', unused, 'b'], [], [unused]]) await additions.add({ at: 1, links });
  const links = async () => (await additions.all()).map((one) => one.links);
  await additions.forget(new Set(['a']));
  expect(await links()).toEqual([[unused, 'b'], [unused]]);
  await additions.forget(new Set(['b']));
  expect(await links()).toEqual([[unused]]);
  await additions.forget('all');
  expect(await links()).toEqual([]);
});
