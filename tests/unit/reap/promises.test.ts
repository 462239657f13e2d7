import { expect, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings';
import { looksLikeAction } from '../../../src/jobs/site/links/actions';
import { naturalPath } from '../../../src/jobs/site/export/local-paths';
import { createCookieJar } from '../../../src/net/cookie-jar';
import { holdsLogin } from '../../../src/net/held-login';
import { brokenLinks, brokenLinksTable, uncheckedAmong } from '../../../src/app/sites/broken-links';
import { failureOf, stopText, uncheckedNote } from '../../../src/ui/reap/words';
import { H, page, startRig } from './crawl-rig';

// It reads the page's state.
vi.mock('../../../src/ui/hosts/relay-command', () => ({}));

const zip = (body) => ({ body, type: 'application/zip' });
const smallSite = () => ({
  '/': page('sub', 'a.html', 'top.zip'),
  '/a.html': { body: 'a' },
  '/top.zip': zip('top'),
  '/sub': { to: '/sub/' },
  '/sub/': page('one.zip', 'deep/'),
  '/sub/one.zip': zip('one'),
  '/sub/deep/': page('two.zip'),
  '/sub/deep/two.zip': zip('two'),
  '/login': page(),
});

test.each([
  ['mirror', '/sub/', { status: 500 }],
  ['mirror', '/sub/', { status: 503 }],
  ['mirror', '/sub/', { to: '/login' }],
  ['mirror', '/sub', { status: 403 }],
  ['collect', '/sub/', { status: 503 }],
  ['collect', '/sub', { status: 403 }],
])('a %s still has what lies behind %s while that gives %o', async (purpose, path, fault) => {
  const site = smallSite();
  const rig = await startRig((asked) => site[asked]);
  await rig.begin('/', { purpose });
  const { contents } = await rig.result();
  site[path] = fault;
  for (const version of ['2', '3']) {
    site['/sub/deep/two.zip'] = zip(version);
    await rig.begin('/', { purpose });
    const result = await rig.result();
    expect(result).toMatchObject({
      state: 'complete',
      contents: { ...contents, '/sub/deep/two.zip': version },
    });
    expect(result.counts.unlinked ?? 0).toBe(0);
  }
});

test.each([
  ['every address', () => true],
  ['every page', (path) => !path.endsWith('.zip')],
  ['the start', (path) => path === '/'],
])('when %s gives a holding page, the reap asks and keeps its last result', async (_, isHeld) => {
  const site = smallSite();
  let isDown = false;
  const rig = await startRig((path) =>
    isDown && isHeld(path) ? { body: '<h1>Down for maintenance' } : site[path],
  );
  const id = await rig.begin('/');
  const { contents, adjusted } = await rig.result();
  isDown = true;
  const kept = { state: 'blocked', problem: { kind: 'site-shrunk', had: 7 }, contents, adjusted };
  await rig.begin('/');
  expect(await rig.result()).toMatchObject(kept);
  await rig.restart();
  await rig.commands().resume({ targets: { groups: [id] } });
  expect(await rig.result()).toMatchObject(kept);

  isDown = false;
  await rig.commands().resume({ targets: { groups: [id] } });
  expect(await rig.result()).toMatchObject({ state: 'complete', contents, counts: { unchanged: 7 } });
  expect(await rig.storedParts()).toBe(7);

  isDown = true;
  await rig.begin('/', {}, false, true);
  expect(await rig.result()).toMatchObject({
    state: 'complete',
    contents: { '/': '<h1>Down for maintenance' },
  });
  await rig.commands().remove({ targets: 'all' });
  expect(await rig.storedParts()).toBe(0);
});

test('narrower options, or a new version of every page, raise no question', async () => {
  const site = smallSite();
  const rig = await startRig((path) => site[path]);
  await rig.result(await rig.begin('/'));
  for (const [path, reply] of Object.entries(site)) if (reply.body) reply.body += path;
  expect(await rig.result(await rig.begin('/'))).toMatchObject({ state: 'complete', counts: { changed: 7 } });
  expect((await rig.result(await rig.begin('/', { depth: 0 }))).state).toBe('complete');
});

const ACTIONS = {
  '/logout': '<a href="/logout">x</a>',
  '/n?do=delete&id=1': '<a href="/n?do=delete&amp;id=1">x</a>',
  '/a1': '<a rel="noopener NOFOLLOW" href="/a1">x</a>',
  '/a2': `<a href="/a2" onclick="return confirm('Sure?')">x</a>`,
  '/a3': '<a href=/a3 data-turbo-method=post>x</a>',
  '/a4': '<a data-confirm="Sure?" href="/a4">x</a>',
  '/a5': '<a href="/a5" class="b"><i class="icon"></i> Sign out</a>',
};

test.each(['none', 'browser', 'stored'])(
  'links that look like actions, with the login: %s',
  async (login) => {
    const others = '<a href="/note" data-method="delete" data-confirm="Sure?">x</a><a href="/list">All</a>';
    const site = { '/': { body: Object.values(ACTIONS).join('') + others }, '/list': page('/note') };
    const anonymous = new Set();
    const rig = await startRig((path, request) => {
      anonymous.add(request.anonymous);
      return site[path] ?? page();
    });
    rig.stored.login = login === 'stored';
    await rig.begin('/', { browserLogin: login === 'browser' });
    const { outcomes } = await rig.result();
    for (const path of Object.keys(ACTIONS))
      expect([path, outcomes[path], rig.requested.includes(path)]).toEqual(
        login === 'none' ? [path, 'new', true] : [path, 'action', false],
      );
    expect(outcomes['/note']).toBe('new');
    expect([...anonymous]).toEqual([login !== 'browser']);
  },
);

test.each([
  ...'/users/sign_out /logoff.php /logout.html /notes/3/delete /deleteNote.aspx?id=2 /w?title=Special:UserLogout /wp-login.php?action=logout /cart?remove=4'
    .split(' ')
    .map((path) => [path, true]),
  ...'/docs/delete.html /img/delete.png /blog/how-to-delete-a-branch /search?q=delete /catalog/outdoor /deleted-scenes'
    .split(' ')
    .map((path) => [path, false]),
])('%s looks like an action: %s', (path, expected) => {
  expect(looksLikeAction({ url: H + path, role: 'link', depth: 1 })).toBe(expected);
});

test('a stored cookie, password or secret header is a login, and a user agent is none', async () => {
  const jar = createCookieJar({ all: async () => [], change: async () => undefined });
  const url = 'https://h.test/a';
  const holds = (rule) =>
    holdsLogin({ ...DEFAULT_SETTINGS, hostRules: [{ host: 'h.test', ...rule }] }, jar, url);
  expect(await holds({ headers: { 'user-agent': 'x' } })).toBe(false);
  expect(await holds({ headers: { 'x-key': 'x' } })).toBe(true);
  expect(await holds({ login: { user: 'me', password: 'x' } })).toBe(true);
  await jar.keep(url, 'session=1');
  expect(await holds({})).toBe(true);
});

test('Collect on the address of a mirror is another row, and leaves the mirror whole', async () => {
  const site = smallSite();
  const rig = await startRig((path) => site[path]);
  const mirror = await rig.begin('/');
  const { contents } = await rig.result();
  site['/top.zip'] = zip('newer');
  const collected = await rig.begin('/', { purpose: 'collect' });
  expect((await rig.result(collected)).contents['/top.zip']).toBe('newer');
  expect((await rig.result(mirror)).contents).toEqual(contents);
  await rig.commands().remove({ targets: { groups: [mirror] } });
  expect(await rig.begin('/', { purpose: 'collect' })).toBe(collected);
});

test('Fetch what is missing keeps the list of changes, and the next refresh starts a new one', async () => {
  const site = smallSite();
  const rig = await startRig((path) => site[path]);
  await rig.result(await rig.begin('/'));
  Object.assign(site, {
    '/': page('sub', 'a.html', 'b.zip'),
    '/b.zip': zip('b'),
    '/a.html': { to: '/sub/' },
  });
  const { outcomes, counts } = await rig.result(await rig.begin('/'));
  expect(counts).toMatchObject({ new: 1, changed: 1, unlinked: 1, redirected: 1 });
  const again = await rig.result(await rig.begin('/', {}, true));
  expect(again.counts).toMatchObject({ new: 1, changed: 1, unlinked: 1, redirected: 1 });
  expect(Object.keys(again.outcomes)).toEqual(Object.keys(outcomes));
  expect(Object.values((await rig.result(await rig.begin('/'))).outcomes)).not.toContain('changed');
});

test('links inside an SVG are followed, adjusted and listed', async () => {
  const body = '<svg><title/><a xlink:href="/b.html"><image href="/gone.png"/></a><use href="#x"/></svg>';
  const site = {
    '/': { body: '<object data="map.svg">' },
    '/map.svg': { body, type: 'image/svg+xml' },
    '/b.html': page(),
  };
  const rig = await startRig((path) => site[path]);
  const { outcomes, adjusted } = await rig.result(await rig.begin('/'));
  expect(outcomes).toMatchObject({ '/b.html': 'new', '/gone.png': 'failed' });
  expect(adjusted['h.test/map.svg']).toBe(body.replace('/b.html', 'b.html').replace('/gone', `${H}/gone`));
});

test.each([
  ['/report?id=3', 'application/pdf', 'report@id=3.pdf'],
  ['/get.php?id=3', 'application/zip', 'get@id=3.zip'],
  ['/LICENSE', 'text/plain', 'LICENSE'],
])('%s as %s is saved as %s', (path, type, name) => {
  expect(naturalPath({ url: H + path, type })).toEqual(['h.test', name]);
});

test('Broken links lose only known secrets, and say what was not checked', async () => {
  const post = '/posts/3f2b8c1e-9d4a-4b6f-8a7e-5c1d2e3f4a5b/';
  const site = {
    '/': page(post, 'http://other.test/'),
    [post]: page('/view.php?article=upgrading', '/x?id=7&token=s3cret'),
  };
  const rig = await startRig((path) => site[path]);
  const { addresses } = await rig.result(await rig.begin('/'));
  expect(brokenLinksTable(brokenLinks(addresses), failureOf).slice(1)).toEqual([
    [`${H}/view.php?article=upgrading`, 'Not found (404)', H + post],
    [`${H}/x?id=7`, 'Not found (404)', H + post],
  ]);
  expect(uncheckedNote(uncheckedAmong(addresses))).toBe('Links outside the scope (1) were not checked.');
});

test.each(['not-found', 'refused', 'bad-redirect', 'gone', 'forbidden', 'page-instead'])(
  'for %s, a reap names no button of a download',
  (kind) => {
    const problem = { kind, host: 'h.test', status: 418 };
    expect(stopText(problem, 'blocked')).toMatch(/^[^.]*h\.test[^.]*\. Check the start address/);
    expect(failureOf(problem)).not.toMatch(/give|open the link/i);
  },
);
