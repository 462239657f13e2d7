import { expect, test } from 'vitest';
import { DEFAULT_REAP_OPTIONS } from '../../../src/model/reap';
import { cookiesFor, withCookies } from '../../../src/reap/cookies';
import { reasonToSkip } from '../../../src/reap/scope';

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

test('cookies go back to their own origin and path, until they expire', () => {
  let jar = withCookies([], root, 'id=a%20b; Path=/; Domain=test\nhere=1\nbrief=1; Max-Age=1; Path=/', 0);
  expect(cookiesFor(jar, 'http://h.test/docs/x', 0)).toBe('here=1; id=a%20b; brief=1');
  expect(cookiesFor(jar, 'http://h.test/docs2', 1000)).toBe('id=a%20b');
  for (const other of ['http://o.test/', 'http://h.test:81/', 'https://h.test/'])
    expect(cookiesFor(jar, other, 0)).toBe('');
  jar = withCookies(jar, root, 'id=; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT', 2000);
  expect(cookiesFor(jar, root, 2000)).toBe('here=1');
});
