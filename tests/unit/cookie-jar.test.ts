import 'fake-indexeddb/auto';
import { IDBFactory } from 'fake-indexeddb';
import { beforeEach, expect, test } from 'vitest';
import { createCookieJar } from '../../src/net/cookie-jar';
import { createCookieStore } from '../../src/storage/idb/cookie-store';
import { Database } from '../../src/storage/idb/database';
import { MIGRATIONS } from '../../src/storage/idb/schema';

beforeEach(() => void (globalThis.indexedDB = new IDBFactory()));
const newStore = () => createCookieStore(new Database(() => undefined));

test.each([
  ['https://a.example.org/x/y', 'k=1', 'https://a.example.org/x/z', 'k=1'],
  ['https://a.example.org/x/y', 'k=1', 'https://a.example.org/xz', ''],
  ['https://example.org/', 'k=1', 'https://b.example.org/', ''],
  ['https://a.example.org/', 'k=1; Domain=.Example.org', 'https://b.example.org/', 'k=1'],
  ['https://a.example.org/', 'k=1; Domain=b.example.org', 'https://b.example.org/', ''],
  ['https://a.co.uk/', 'k=1; Domain=co.uk', 'https://b.co.uk/', ''],
  ['https://a.github.io/', 'k=1; Domain=github.io', 'https://b.github.io/', ''],
  ['https://example.org/', 'k=1; Secure', 'http://example.org/', ''],
  ['https://example.org/', 'k=1', 'ftp://example.org/', ''],
  ['https://example.org/', 'k=1\nk=; Max-Age=0', 'https://example.org/', ''],
  ['https://example.org/', 'k=1; Expires=Thu, 01 Jan 2015 00:00:00 GMT', 'https://example.org/', ''],
  ['https://example.org/', 'k=1\nj=2; Path=/a\nk=3', 'https://example.org/a', 'j=2; k=3'],
  ['https://example.org/', 'bad=\x01\nk="a b"', 'https://example.org/', 'k="a b"'],
  ['http://127.0.0.1:81/', 'k=1', 'http://127.0.0.1:82/', 'k=1'],
  ['http://127.0.0.1/', 'k=1', 'http://127.0.0.2/', ''],
  ['http://[::1]/', 'k=1', 'http://[::1]/', 'k=1'],
  ['http://localhost/', 'k=1; Domain=localhost', 'http://localhost/', 'k=1'],
  ['http://a.site.test/', 'k=1; Domain=site.test', 'http://b.site.test/', 'k=1'],
])('%s sets %j, and %s gets %j, also after a restart', async (from, setCookie, to, header) => {
  const store = newStore();
  const jar = createCookieJar(store, Date.now);
  await jar.keep(from, setCookie);
  expect(await jar.headerFor(to)).toBe(header);
  const sorted = (pairs: string) => pairs.split('; ').sort();
  expect(sorted(await createCookieJar(store, Date.now).headerFor(to))).toEqual(sorted(header));
});

test('a cookie expires, and a site holds only so many', async () => {
  let now = 1e12;
  const store = newStore();
  const jar = createCookieJar(store, () => now);
  await jar.keep('https://example.org/', 'k=1; Max-Age=60');
  now += 59_000;
  expect(await jar.headerFor('https://example.org/')).toBe('k=1');
  now += 2000;
  expect(await jar.headerFor('https://example.org/')).toBe('');
  await jar.keep('https://example.com/', Array.from({ length: 500 }, (_, index) => `k${index}=1`).join('\n'));
  expect(await store.all()).toHaveLength(180);
});

test('the user’s cookie outranks the jar’s, until the host replaces that very one', async () => {
  const jar = createCookieJar(newStore(), Date.now);
  const link = 'https://example.org/';
  await jar.keep(link, 'session=anonymous\ntheme=dark');
  expect(await jar.headerFor(link, 'session=mine; x=1')).toBe('session=mine; x=1; theme=dark');
  await jar.keep(link, 'session=renewed', 'session=mine; x=1');
  expect(await jar.headerFor(link, 'session=mine; x=1')).toBe('x=1; theme=dark; session=renewed');
  expect(await jar.headerFor(link, 'session=fresh')).toBe('session=fresh; theme=dark');
});

test('takes over the cookies that reaps kept in version 1', async () => {
  const cookies = [{ origin: 'https://example.org', path: '/docs', name: 'k', value: '1' }];
  await new Database(() => undefined, MIGRATIONS.slice(0, 1)).use((db) =>
    db.put('reaps', {
      id: 'reap:https://example.org/',
      start: 'https://example.org/',
      options: {},
      counts: {},
      cookies,
    } as never),
  );
  const jar = createCookieJar(newStore(), Date.now);
  expect(await jar.headerFor('https://example.org/docs/a')).toBe('k=1');
  expect(await jar.headerFor('https://www.example.org/docs/a')).toBe('');
});
