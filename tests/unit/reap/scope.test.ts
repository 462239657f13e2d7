import { expect, test } from 'vitest';
import { DEFAULT_REAP_OPTIONS } from '../../../src/model/jobs/reap';
import { reasonToSkip } from '../../../src/jobs/site/links/scope';

const root = 'http://h.test/docs/index.html';
const zips = { purpose: 'collect', extensions: ['zip'], depth: 1 };

test.each([
  ['a/b.html', 'link', 1, {}, undefined],
  ['https://h.test/docs/b', 'link', 1, {}, undefined],
  ['/docs', 'link', 1, {}, undefined],
  ['/docs2/b.html', 'link', 1, {}, 'scope'],
  ['/docs2/b.html', 'link', 1, { scope: 'host' }, undefined],
  ['//cdn.test/a.png', 'part', 1, { depth: 0, types: ['video'] }, undefined],
  ['//a.o.test/', 'link', 1, { scope: 'hosts', hosts: ['*.o.test'] }, undefined],
  ['//foo.test/', 'link', 1, { scope: 'hosts', hosts: ['*.o.test'] }, 'scope'],
  ['b.html', 'link', 2, { depth: 1 }, 'depth'],
  ['img/img/img/img/a.html', 'link', 1, {}, 'loop'],
  ['tiles/0/0/0/0.png', 'link', 1, {}, undefined],
  ['Old Stuff/a.html', 'link', 1, { never: ['/old stuff/*.html'] }, 'pattern'],
  ['a.ZIP', 'link', 2, zips, undefined],
  ['a.pdf', 'link', 1, zips, 'type'],
  ['a.png', 'part', 1, zips, 'type'],
  ['sub/', 'link', 1, { ...zips, only: ['*.zip'] }, undefined],
  ['sub/', 'link', 2, zips, 'depth'],
  ['a.zip', 'link', 1, { ...zips, only: ['2024'] }, 'pattern'],
  ['/icons/folder.gif', 'part', 1, { purpose: 'collect' }, 'type'],
])('%s as a %s at depth %i with %j', (link, role, depth, options, reason) => {
  const bounds = { root, options: { ...DEFAULT_REAP_OPTIONS, ...options } };
  expect(reasonToSkip(bounds, { url: new URL(link, root).href, role, depth })).toBe(reason);
});
