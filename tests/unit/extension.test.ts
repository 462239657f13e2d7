import { expect, test } from 'vitest';
import { dueAt } from '../../src/hosts/extension/background/due';
import { isSameFile } from '../../src/hosts/extension/background/take-over/identity';
import { pathsToTry } from '../../src/hosts/extension/background/plain-paths';
import { cookiesFor, isPrivate, mayReach } from '../../src/hosts/extension/background/trust';
import { isHarmless } from '../../src/hosts/extension/danger';
import { headersOfClick } from '../../src/hosts/extension/sites';
import { DEFAULT_SETTINGS } from '../../src/model/settings';

const PUBLIC = 'https://example.org/list';

test.each([
  'localhost',
  'a.localhost',
  'localhost.',
  '127.0.0.2',
  '2130706433',
  '0x7f.1',
  '0.0.0.0',
  '10.1.2.3',
  '172.16.0.1',
  '192.168.1.1:8080',
  '169.254.0.1',
  '100.64.0.1',
  '[::1]',
  '[::ffff:10.0.0.1]',
  '[fd00::1]',
  'nas',
  'printer.local',
])('only the user may name %s', (host) => {
  const url = `http://${host}/file`;
  const reaches = (link: string, suppliedBy?: string) =>
    mayReach({ url, link, suppliedBy }, DEFAULT_SETTINGS);
  expect(reaches(url)).toBe(true);
  expect(reaches(url, `http://${host}/list`)).toBe(true);
  expect(reaches('http://127.0.0.9/redirects')).toBe(true);
  expect(reaches(PUBLIC)).toBe(false);
  for (const suppliedBy of [PUBLIC, 'http://127.0.0.9/list', ''])
    expect(reaches(url, suppliedBy)).toBe(false);
  const hostRules = [{ host: new URL(url).host }];
  expect(mayReach({ url, link: url, suppliedBy: PUBLIC }, { ...DEFAULT_SETTINGS, hostRules })).toBe(true);
});

test.each(['example.org', 'local.example.org', '93.184.216.34', '[2606:2800:220:1::1]'])(
  '%s is public',
  (host) => {
    expect(isPrivate(`https://${host}/`)).toBe(false);
  },
);

test.each([
  ['https://files.example.org/a', undefined, undefined, 'all'],
  ['https://files.example.org/a', PUBLIC, PUBLIC, 'all'],
  ['https://example.com/a', undefined, PUBLIC, 'lax'],
  ['https://example.com/a', undefined, 'null', 'lax'],
  ['https://example.com/a', PUBLIC, undefined, 'none'],
  ['https://example.org/a', '', undefined, 'none'],
  ['https://one.github.io/a', 'https://two.github.io/', undefined, 'none'],
  ['https://one.co.uk/a', 'https://two.co.uk/', undefined, 'none'],
])('%s, supplied by %s, from %s, gets %s of its cookies', (url, suppliedBy, clickedOn, cookies) => {
  expect(cookiesFor({ url, link: url, suppliedBy, clickedOn })).toBe(cookies);
});

test('a referrer is what a click would send', () => {
  const page = 'https://me:secret@example.org/list?x=1#top';
  expect(headersOfClick(page, 'https://example.org/a')).toEqual({ referer: 'https://example.org/list?x=1' });
  expect(headersOfClick(page, 'https://example.com/a')).toEqual({ referer: 'https://example.org/' });
  expect(headersOfClick(page, 'http://example.org/a')).toEqual({});
});

test('only a verdict against a download counts as danger', () => {
  const harmless = ['safe', 'accepted', 'asyncScanning', 'deepScannedSafe', 'allowlistedByPolicy'];
  const all = [...harmless, 'file', 'url', 'uncommon', 'sensitiveContentBlock', 'aStateOfTheFuture'];
  expect(all.filter((danger) => isHarmless({ danger }))).toEqual(harmless);
});

test.each([
  [{ etag: '"a"', 'content-type': 'a/b' }, { etag: '"a"' }, true],
  [{ etag: '"a"' }, { etag: '"b"' }, false],
  [{ etag: '"a"' }, { 'last-modified': 'then' }, false],
  [{ 'content-type': 'a/b' }, { 'content-type': 'a/b' }, false],
  [{ etag: '"a"', 'content-disposition': 'one' }, { etag: '"a"', 'content-disposition': 'two' }, false],
])('replies with %o and %o are of one file: %s', (a, b, same) => {
  const headed = (headers: object) => ({
    header: (name: string) => new Map(Object.entries(headers)).get(name),
  });
  expect(isSameFile(headed(a), headed(b))).toBe(same);
});

test('a refused path is changed as little as will do, its group’s folder last', () => {
  expect(pathsToTry('a.bin')).toEqual(['a.bin', 'a.bin.download']);
  expect(pathsToTry('a~1/.git/x')).toEqual(
    ['a~1/.git/x', 'a~1/_git/x', 'a_1/.git/x', 'a_1/_git/x'].flatMap((path) => [path, `${path}.download`]),
  );
  expect(pathsToTry('nas.local/v1.0/a.LNK/x.local')).toContain('nas_local/v1.0/a_LNK/x.local.download');
});

test('work is due at the earliest retry, or when the hours next begin', () => {
  const at = (day: number, hour: number) => new Date(2026, 4, day, hour).getTime();
  const due = (now: number, ...statuses: object[]) =>
    dueAt(statuses.map((status) => ({ status })) as never, [], { from: 23 * 60, to: 6 * 60 }, now);
  const outside = { state: 'waiting', problem: { kind: 'outside-hours' } };
  expect(due(at(1, 12), outside)).toBe(at(1, 23));
  expect(due(at(1, 12), outside, { state: 'waiting', retryAt: at(1, 13) })).toBe(at(1, 13));
  expect(due(at(1, 12), outside, { state: 'queued' })).toBe(at(1, 12));
});
