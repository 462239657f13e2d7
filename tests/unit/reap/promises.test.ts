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

test.each([
  ['its one page', 1, () => '<h1>Down for maintenance'],
  ['each page, in its theme and with its own id', 4, (path, theme) => `${theme}Back soon (${path})`],
])('a reap asks when a holding page replaces %s', async (_, count, holding) => {
  const paths = ['/', '/a', '/b', '/c'].slice(0, count);
  const theme = `${page(...paths).body}<img src="/big.png">`;
  let isDown = false;
  const rig = await startRig((path) => {
    if (path === '/big.png') return { body: 'x'.repeat(90_000), type: 'image/png' };
    return paths.includes(path)
      ? { body: isDown ? holding(path, theme) : theme + path.repeat(5000) }
      : undefined;
  });
  const { contents } = await rig.result(await rig.begin('/'));
  isDown = true;
  expect(await rig.result(await rig.begin('/'))).toMatchObject({
    problem: { kind: 'site-shrunk' },
    contents,
  });
});

test('a reap asks when a few of its files turn into one', async () => {
  const [files, pages] = [
    ['/1.txt', '/2.txt', '/3.txt'],
    ['/a', '/b', '/c', '/d'],
  ];
  const site = { '/': page(...files, ...pages) };
  for (const path of pages) site[path] = { body: path.repeat(999) };
  for (const path of files) site[path] = { body: path, type: 'text/plain' };
  const rig = await startRig((path) => site[path]);
  const { contents } = await rig.result(await rig.begin('/'));
  for (const path of files) site[path].body = 'Back soon';
  expect(await rig.result(await rig.begin('/'))).toMatchObject({
    problem: { kind: 'site-shrunk' },
    contents,
  });
});

test('with a login, no redirect is followed to an action', async () => {
  const site = {
    '/': page('/go', '/export.zip'),
    '/go': { to: '/notes/7/delete' },
    '/export.zip': { to: '/logout' },
  };
  const rig = await startRig((path) => site[path]);
  const { outcomes } = await rig.result(await rig.begin('/', { browserLogin: true }));
  expect(outcomes).toMatchObject({ '/notes/7/delete': 'action', '/logout': 'action' });
  expect(rig.requested.filter((path) => /delete|logout/.test(path))).toEqual([]);
});

test('small files must be what their names promise', async () => {
  const site = {
    '/picture.iso': zip(Buffer.from(`ffd8ffe000104a46494600${'00'.repeat(99)}`, 'hex')),
    '/nothing.dmg': zip(''),
    '/notice.7z': zip('Come back tomorrow'),
    '/denied.pdf': zip('Access denied'),
    '/unended.zip': zip(`PK\x03\x04${'\0'.repeat(99)}`),
    '/empty.txt': { body: '', type: 'text/plain' },
  };
  const rig = await startRig((path) => (path === '/' ? page(...Object.keys(site)) : site[path]));
  const { addresses, contents } = await rig.result(await rig.begin('/'));
  const kinds = Object.keys(site).map((path) => addresses.find(({ url }) => url === H + path).problem?.kind);
  expect(kinds).toEqual(['other-kind', 'other-kind', 'error-instead', 'error-instead', 'no-end', undefined]);
  expect(Object.keys(contents).sort()).toEqual(['/', '/empty.txt']);
});

test('a reap that Most queries has stopped is not complete, and goes on under a higher limit', async () => {
  const rig = await startRig((path) => (path === '/' ? page('/p?1', '/p?2', '/p?3') : { body: path }));
  expect(await rig.result(await rig.begin('/', { maxQueries: 2 }))).toMatchObject({
    state: 'blocked',
    problem: { kind: 'address-limit', of: 'queries', limit: 2 },
  });
  const { state, contents } = await rig.result(await rig.begin('/', { maxQueries: 20 }, true));
  expect([state, contents['/p?3']]).toEqual(['complete', '/p?3']);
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
  '/a6': '<a href="/a6"><img alt="Delete" src="data:,"></a>',
  '/a7': '<a title="Delete this note" href="/a7"><i></i></a>',
  '/a8': "<a href='/a8' aria-label='Sign out'><svg></svg></a>",
  '/a9': '<a href="/a9"><i class="fa fa-trash-alt"></i></a>',
  '/b1': '<a href="/b1">Delete</a><a href="/b1"><i class="icon"></i></a>',
  '/b2': '<a href="/b2">Notiz l&ouml;schen</a>',
  '/b3': '<a href="/b3">Выйти</a>',
  '/b4': '<a href="/b4">删除</a>',
  '/b5': '<a href="/b5">ログアウト</a>',
  '/b6': '<a href="/b6">Se déconnecter</a>',
};

test.each(['none', 'browser', 'stored'])(
  'links that look like actions, with the login: %s',
  async (login) => {
    const others =
      '<a href="/note" data-method="delete" data-confirm="Sure?">x</a><a class="remove-line" href="/list">Watch them all</a> <b title="Delete">';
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
  ...'/users/sign_out /logoff.php /logout.html /notes/3/delete /deleteNote.aspx?id=2 /w?title=Special:UserLogout /wp-login.php?action=logout /cart?remove=4 /notiz/3/loeschen /note/4/supprimer/ /n?accion=eliminar&id=2 /cart/empty /msg/2/archive /m?do=close&id=1'
    .split(' ')
    .map((path) => [path, true]),
  ...'/docs/delete.html /img/delete.png /blog/how-to-delete-a-branch /search?q=delete /catalog/outdoor /deleted-scenes /blog/archive /2020/archive /historia-del-arte /p?view=archive'
    .split(' ')
    .map((path) => [path, false]),
])('%s looks like an action: %s', (path, expected) => {
  expect(looksLikeAction({ url: H + path, role: 'link', depth: 1 })).toBe(expected);
});

test('a stored cookie, password or secret header is a login, and a user agent is none', async () => {
  const jar = createCookieJar({ all: async () => [], change: async () => undefined }, Date.now);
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
