import { once } from 'node:events';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseManifest } from '../../../src/formats/web/site-manifest';
import { isUnedited } from '../../../src/jobs/site/export/earlier-export';
import { readSite } from '../../../src/jobs/site/export/site';
import { exportOf } from '../../../src/jobs/site/export/site-export';
import { brokenLinks } from '../../../src/app/sites/broken-links';
import { H, page, sha256, startRig } from './crawl-rig';

const PAGES = 14;

test('whatever the order of replies and wherever it is stopped, a reap takes just the pages within its depth', async () => {
  const graph = fc.array(fc.array(fc.nat(PAGES - 1), { minLength: 1, maxLength: 3 }), {
    minLength: PAGES,
    maxLength: PAGES,
  });
  const delays = fc.array(fc.nat(15), { minLength: PAGES, maxLength: PAGES });
  await fc.assert(
    fc.asyncProperty(graph, delays, fc.nat(4), fc.nat(40), async (links, delayOf, depth, stopAfterMs) => {
      const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
      const rig = await startRig(async (path) => {
        await sleep(delayOf[path.slice(1)] ?? 0);
        return links[path.slice(1)] && page(...links[path.slice(1)]);
      });
      await rig.begin('/0', { depth });
      await sleep(stopAfterMs);
      await rig.restart();
      const { outcomes, counts } = await rig.result();

      const reach = (steps) =>
        steps < 0 ? [0] : [0, ...new Set(reach(steps - 1).flatMap((from) => links[from]))];
      const expected = Object.fromEntries([
        ...reach(depth).map((index) => [`/${index}`, 'depth']),
        ...reach(depth - 1).map((index) => [`/${index}`, 'new']),
      ]);
      expect(outcomes).toEqual(expected);
      expect([counts.waiting ?? 0, counts.new + (counts.skipped ?? 0)]).toEqual([
        0,
        Object.keys(expected).length,
      ]);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a detour of the start, for a session or for maintenance, does not move the scope for good', async () => {
  let detour = '/enter';
  const rig = await startRig((path) => {
    if (path === '/enter') detour = '';
    if (path === '/docs/') return detour ? { to: detour } : page('a', '/blog');
    return path === '/enter' ? { to: '/docs/' } : page();
  });
  await rig.begin('/docs/');
  expect((await rig.result()).outcomes).toMatchObject({ '/docs/a': 'new', '/blog': 'scope' });
  detour = '/closed/';
  await rig.begin('/docs/');
  await rig.result();
  detour = '';
  await rig.begin('/docs/');
  expect((await rig.result()).outcomes).toMatchObject({ '/docs/a': 'new', '/blog': 'scope' });
});

test('a stored file outlasts a login page, and a large one lasts until its successor is whole', async () => {
  const site = {
    '/': page('a.zip', 'big.zip'),
    '/a.zip': zip('a', 9),
    '/big.zip': zip('b', 1.1e6),
    '/login': page(),
  };
  let refusesTransfers = false;
  const rig = await startRig((path, { followsPages }) =>
    followsPages !== undefined && refusesTransfers ? { status: 403 } : site[path],
  );
  await rig.begin('/');
  const { contents } = await rig.result();

  Object.assign(site, { '/a.zip': { to: '/login' }, '/big.zip': zip('c', 1.2e6) });
  refusesTransfers = true;
  await rig.begin('/');
  expect(await rig.result()).toMatchObject({ contents, outcomes: { '/a.zip': 'failed' } });

  refusesTransfers = false;
  await rig.begin('/');
  expect((await rig.result()).contents['/big.zip']).toBe(site['/big.zip'].body);
  await rig.commands().remove({ targets: 'all' });
  expect(await rig.storedParts()).toBe(0);
});

test('a download that the user already has is neither replaced, nor taken for the site’s version or for the page behind it', async () => {
  const site = {
    '/docs': { to: '/docs/' },
    '/docs/': page('a.txt'),
    '/docs/a.txt': { body: 'old', type: 'text/plain' },
  };
  const rig = await startRig((path) => site[path]);
  await rig.commands().add({ files: [{ url: `${H}/docs` }, { url: `${H}/docs/a.txt` }] });
  const causes = async () => (await rig.working()).map(({ status }) => status.problem?.kind);
  await expect.poll(causes, { timeout: 30_000 }).toEqual(['page-instead']);
  await rig.commands().overrule({ key: `${H}/docs` });
  await expect.poll(() => rig.working(), { timeout: 30_000 }).toEqual([]);
  site['/docs/a.txt'].body = 'new';
  await rig.begin('/docs');
  expect((await rig.result()).contents).toEqual({ '/docs/': site['/docs/'].body, '/docs/a.txt': 'new' });
  expect(await rig.database.use((db) => db.get('downloads', `${H}/docs/a.txt`))).toMatchObject({
    sha256: sha256('old'),
  });
});

test('collect follows a download link to another host, but not to a page there', async () => {
  const site = {
    '/': page('get?id=1', 'out'),
    '/get?id=1': { to: '//cdn.test/a.nc' },
    '/out': { to: '//cdn.test/about' },
  };
  const rig = await startRig((path) => site[path] ?? { body: 'data', type: 'application/x-netcdf' });
  await rig.begin('/', { purpose: 'collect' });
  expect((await rig.result()).contents).toEqual({ 'http://cdn.test/a.nc': 'data' });
  expect(rig.requested).not.toContain('http://cdn.test/about');
});

test('a reap ends at its limit of addresses', async () => {
  const rig = await startRig((path) => (path === '/robots.txt' ? undefined : page(`${path}a`, `${path}b`)));
  await rig.begin('/p', { maxAddresses: 10 });
  const { counts, outcomes, state, problem } = await rig.result();
  expect([counts.new, state, problem]).toEqual([10, 'blocked', { kind: 'address-limit', limit: 10 }]);
  expect(Object.values(outcomes)).toContain('addresses');
});

const zip = (letter, size = 1.1e6) => ({
  body: letter.repeat(size),
  type: 'application/zip',
  etag: `"${letter}"`,
});

test('rows that want the same version of a large file fetch it once, and keep it while one of them is left', async () => {
  const site = { '/': page('big.zip'), '/other': page('big.zip'), '/big.zip': zip('a') };
  const rig = await startRig((path) => site[path]);
  const first = await rig.begin('/');
  await rig.result();
  const parts = await rig.storedParts();
  await rig.result(await rig.begin('/other'));
  expect(await rig.storedParts()).toBe(parts + 1);
  await rig.commands().remove({ targets: { groups: [first] } });
  expect((await rig.result()).contents['/big.zip']).toBe(site['/big.zip'].body);
});

test('an address that always fails while its server answers others is given up and named', async () => {
  const site = {
    '/': {
      body: `${page('dropped', 'cut.zip', 'busy', 'gateway', 'fine').body}<img src="//o.test/a.png"><img src="//down.test/a.png">`,
    },
    '/dropped': { dropped: true },
    '/cut.zip': { ...zip('a', 5000), cutAt: 1000 },
    '/busy': { status: 429 },
    '/gateway': { status: 502 },
    '/fine': page(),
  };
  const rig = await startRig((path) =>
    path.includes('o.test') ? { status: 429 } : path.includes('down.test') ? { dropped: true } : site[path],
  );
  await rig.begin('/');
  const { state, addresses, contents } = await rig.result();
  expect([state, Object.keys(contents)]).toEqual(['complete', ['/', '/fine']]);
  expect(
    Object.fromEntries(brokenLinks(addresses).map(({ url, problem }) => [url.replace(H, ''), problem.kind])),
  ).toEqual({
    '/dropped': 'connection-cut',
    '/cut.zip': 'connection-cut',
    '/busy': 'rate-limited',
    '/gateway': 'server-error',
    'http://o.test/a.png': 'rate-limited',
    'http://down.test/a.png': 'host-down',
  });
});

test.each([{ dropped: true }, { status: 503 }, { status: 429 }])(
  'an outage of the whole site (%o) is waited out',
  async (outage) => {
    let failures = 0;
    const site = { '/': page('a', 'b'), '/a': page(), '/b': page() };
    const rig = await startRig((path) =>
      rig.requested.includes('/a') && failures++ < 14 ? outage : site[path],
    );
    await rig.begin('/');
    expect((await rig.result()).outcomes).toEqual({ '/': 'new', '/a': 'new', '/b': 'new' });
  },
);

test('a broken link is listed under the address that pages hold, with those that hold it now', async () => {
  const site = {
    '/': page('a', 'b', 'old', 'was'),
    '/a': page('old', 'was'),
    '/b': page(),
    '/old': { to: '/nowhere' },
    '/was': page(),
  };
  const rig = await startRig((path) => site[path]);
  await rig.begin('/');
  await rig.result();
  Object.assign(site, { '/': page('a', 'b', 'old'), '/b': page('was'), '/was': undefined });
  for (const fast of [false, true]) {
    await rig.begin('/', {}, fast);
    const { addresses, counts } = await rig.result();
    expect(
      brokenLinks(addresses).map(({ url, linkedFrom }) => [url, ...linkedFrom].join(' ').replaceAll(H, '')),
    ).toEqual(['/old / /a', '/was /a /b']);
    expect(counts).toMatchObject({ failed: 1, gone: 1 });
  }
});

test.each([
  ['/login?next=%2F', { state: 'blocked', problem: { kind: 'login-needed' } }],
  ['/gate', { state: 'complete', counts: { failed: 3 } }],
])('when every page redirects to %s, the reap says so and keeps them', async (wall, expected) => {
  const site = { '/': page('a'), '/a': page('b'), '/b': page() };
  let isWalled = false;
  const rig = await startRig((path) =>
    path === wall ? page() : isWalled && site[path] ? { to: wall } : site[path],
  );
  await rig.begin('/');
  const { contents } = await rig.result();
  isWalled = true;
  await rig.begin('/');
  expect(await rig.result()).toMatchObject({ ...expected, contents });
});

test('an error page is not kept as a stylesheet, script or PDF, whatever type it is sent with', async () => {
  const error = '<!DOCTYPE html><h1>Not found';
  const site = {
    '/': {
      body: `<link rel=stylesheet href=a.css><script src=a.js></script>${page('a.pdf', 'b.pdf', '/File:Map.png').body}`,
    },
    '/b.pdf': { body: error, type: 'application/pdf' },
  };
  const rig = await startRig((path) => site[path] ?? { body: error });
  await rig.begin('/');
  const { contents, counts } = await rig.result();
  expect([Object.keys(contents), counts.failed]).toEqual([['/', '/File:Map.png'], 4]);
});

test('a start that is not there leaves nothing to save, and a run begun twice is still the first', async () => {
  const site = { '/robots.txt': { body: '', type: 'text/plain' }, '/': page() };
  let begun;
  const rig = await startRig(async (path, { signal }) => {
    await Promise.race([begun, once(signal, 'abort')]);
    return site[path];
  });
  await rig.begin('/typo');
  expect(await rig.result()).toMatchObject({ state: 'blocked', problem: { kind: 'not-found' } });
  expect(await rig.storedParts()).toBe(0);
  await (begun = Promise.all([rig.begin('/'), rig.begin('/')]));
  expect(await rig.result()).toMatchObject({ run: 1, counts: { new: 2 } });
});

test('modules are followed through imports and import maps, with their page as the referrer', async () => {
  const script = (body = '') => ({ body, type: 'text/javascript' });
  const site = {
    '/p': {
      body: '<script type=importmap>{"imports":{"lib/":"//cdn.test/l/"}}</script><script type=module src=/0.js></script>',
    },
    ...Object.fromEntries(
      [0, 1, 2, 3, 4, 5, 6].map((index) => [`/${index}.js`, script(`import '/${index + 1}.js'`)]),
    ),
    '/7.js': script('import("lib/x.js"); fetch("no-search-index.json")'),
    'http://cdn.test/l/x.js': script(),
  };
  const referrers = {};
  const rig = await startRig((path, { referrer }) => ((referrers[path] = referrer), site[path]));
  await rig.begin('/p', { depth: 0 });
  const { outcomes, adjusted, needsServer } = await rig.result();
  expect(Object.keys(outcomes).sort()).toEqual(Object.keys(site).sort());
  expect([needsServer, adjusted['h.test/0.js']]).toEqual([true, "import './1.js'"]);
  expect(referrers).toMatchObject({ '/p': undefined, '/0.js': `${H}/p`, 'http://cdn.test/l/x.js': `${H}/` });
});

test('the guard against loops can be turned off', async () => {
  const site = { '/': page('/api/api/api/api/'), '/api/api/api/api/': page() };
  const rig = await startRig((path) => site[path]);
  for (const followLoops of [false, true]) {
    await rig.begin('/', { followLoops });
    expect((await rig.result()).outcomes['/api/api/api/api/']).toBe(followLoops ? 'new' : 'loop');
  }
});

test('a host that pages borrow from cannot hold a reap, or its refresh, by asking for an hour’s wait', async () => {
  const images = [1, 2, 3, 4, 5, 6, 7, 8].map((index) => `<img src="//o.test/${index}.png">`);
  const rig = await startRig((path) =>
    path.endsWith('.png') ? { status: 429, retryAfter: '3600' } : { '/': { body: images.join('') } }[path],
  );
  for (const run of [1, 2]) {
    await rig.begin('/');
    const result = await rig.result();
    expect(result).toMatchObject({ state: 'complete', run, counts: { failed: 8 } });
    expect(new Set(brokenLinks(result.addresses).map(({ problem }) => problem.kind))).toEqual(
      new Set(['rate-limited']),
    );
  }
});

test('a reap goes on when the user adds one of its large files and pauses it', async () => {
  const site = { '/': page('big.zip'), '/big.zip': zip('a') };
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const rig = await startRig(async (path, { range }) => {
    if (range) await released;
    return site[path];
  });
  const url = `${H}/big.zip`;
  await rig.begin('/');
  await rig.until(() => rig.requested.filter((path) => path === '/big.zip').length > 1);
  await rig.commands().add({ files: [{ url }] });
  await rig.commands().pause({ targets: { keys: [url] } });
  release();
  expect((await rig.result()).contents['/big.zip']).toBe(site['/big.zip'].body);
  expect((await rig.database.use((db) => db.get('downloads', url))).status.state).toBe('complete');
});

/** Reaps the site, and again after each set of changes. */
async function reapAfter(start, site, ...changes) {
  const rig = await startRig((path) => site[path]);
  let result;
  for (const change of [{}, ...changes]) {
    Object.assign(site, change);
    await rig.begin(start);
    result = await rig.result();
  }
  await rig.stop();
  return result;
}

test.each([
  ['/', ['/a', '/b'], '/'],
  ['/i.php', ['/i.php?p=1', '/i.php?p=2'], '/i.php?p=3'],
])('pages of %s that are merged into one are redirected, and behind no login', async (start, merged, to) => {
  const site = { [to]: page(), [start]: page(...merged, to), [merged[0]]: page(), [merged[1]]: page() };
  const { counts, contents } = await reapAfter(start, site, { [merged[0]]: { to }, [merged[1]]: { to } });
  expect([counts.redirected, counts.failed ?? 0]).toEqual([2, 0]);
  expect(new Set(Object.keys(contents))).toEqual(new Set([start, to]));
});

test('a login is known by its form, or by standing in for all the pages that are left', async () => {
  const form = { body: '<form><input type="password"></form>' };
  const wall = { to: '/gate' };
  const site = (gate) => ({ '/': page('a', 'b'), '/a': page(), '/b': page(), '/gate': gate });
  expect(await reapAfter('/', { ...site(form), '/': wall })).toMatchObject({
    state: 'blocked',
    problem: { kind: 'login-needed' },
  });
  expect((await reapAfter('/', site(form), { '/a': wall })).outcomes['/a']).toBe('failed');
  expect(
    (await reapAfter('/', site(page()), { '/': wall, '/a': wall, '/b': undefined })).outcomes,
  ).toMatchObject({
    '/': 'failed',
    '/a': 'failed',
    '/b': 'gone',
  });

  const forum = { body: form.body + page(...Array.from({ length: 20 }, (_, index) => `t${index}`)).body };
  expect((await reapAfter('/', { ...site(forum), '/': wall })).state).toBe('complete');
  expect((await reapAfter('/m', { '/m': { to: '/m/' }, '/m/': form })).state).toBe('complete');
});

test.each([
  ['/', 'connection-cut'],
  ['/robots.txt', 'robots-forbid'],
])('a server that always drops %s and answers others is not said to be down', async (path, kind) => {
  expect(await reapAfter('/', { '/': page(), [path]: { dropped: true } })).toMatchObject({
    state: 'blocked',
    problem: { kind },
  });
});

test('an error page is known without its doctype, and as plain text', async () => {
  const source = { body: '<!DOCTYPE html><h1>Not found', type: 'text/plain' };
  const { outcomes } = await reapAfter('/', {
    '/': page('a.css', 'a.js', 'a.pdf', 'source.txt'),
    '/a.css': { body: '<h1>Not found</h1>', type: 'text/css' },
    '/a.js': { ...source, type: 'text/javascript' },
    '/a.pdf': source,
    '/source.txt': source,
  });
  expect(outcomes).toEqual({
    '/': 'new',
    '/a.css': 'failed',
    '/a.js': 'failed',
    '/a.pdf': 'failed',
    '/source.txt': 'new',
  });
});

test('any loader’s lazy images are taken, and the icons of a manifest with a hash in its name', async () => {
  const images = ['/a.png', '/b.png', '/c.png', '/d.png'];
  const { outcomes } = await reapAfter('/', {
    '/': {
      body: `<img data-cfsrc=a.png data-lazy-ratio=1.5><div data-splide-lazy=b.png></div>
        <img data-original-srcset="c.png 2x"><link rel=manifest href=manifest.3f9a.json>`,
    },
    '/manifest.3f9a.json': { body: '{"icons":[{"src":"d.png"}]}', type: 'application/json' },
    ...Object.fromEntries(images.map((path) => [path, { body: path, type: 'image/png' }])),
  });
  expect(Object.keys(outcomes).sort()).toEqual(['/', ...images, '/manifest.3f9a.json']);
});

test('a page is no image or stylesheet under any name, unless something also takes it for a page', async () => {
  const error = { body: '<!doctype html><h1>Error' };
  const site = {
    '/': {
      body: `<html><link rel=stylesheet href=theme><img src="thumb?id=1"><script src=code.php></script>
        <img src=framed><iframe src=framed></iframe><img src=linked><img src=/><a href=more>`,
    },
    '/more': page('linked'),
    '/code.php': { body: 'write("<b>")' },
    '/thumb?id=1': { body: '<span>No such image</span>' },
  };
  const rig = await startRig((path) => (path === '/robots.txt' ? undefined : (site[path] ?? error)));
  await rig.begin('/');
  const { contents, counts } = await rig.result();
  expect(Object.keys(contents).sort()).toEqual(['/', '/code.php', '/framed', '/linked', '/more']);
  expect(counts.failed).toBe(2);

  site['/theme'] = { body: 'a {}', type: 'text/css' };
  await rig.begin('/', {}, true);
  expect((await rig.result()).outcomes).toMatchObject({ '/theme': 'new', '/thumb?id=1': 'failed' });
});

test('a stylesheet or script that redirects to a page is broken, and keeps its copy', async () => {
  const site = {
    '/': { body: '<html><link rel=stylesheet href=a.css><script src=a.js></script><a href=members>' },
    '/a.css': { body: 'a {}', type: 'text/css' },
    '/a.js': { to: '/' },
    '/members': { to: '/login' },
    '/login': page(),
  };
  const rig = await startRig((path) => site[path]);
  await rig.begin('/');
  await rig.result();
  site['/a.css'] = { to: '/' };
  await rig.begin('/');
  const { addresses, adjusted, contents } = await rig.result();
  expect(brokenLinks(addresses).map(({ url, problem }) => [url, problem.kind])).toEqual([
    [`${H}/a.css`, 'page-instead'],
    [`${H}/a.js`, 'page-instead'],
    [`${H}/members`, 'login-needed'],
  ]);
  expect(contents['/a.css']).toBe('a {}');
  expect(adjusted['h.test/index.html']).toBe(
    `<html><link rel=stylesheet href=a.css><script src=${H}/a.js></script><a href=${H}/members>`,
  );
});

test('an import map’s folders, and its stand-ins for addresses, lead to the export’s own files', async () => {
  const script = (body = '') => ({ body, type: 'text/javascript' });
  const map = (imports) => `<script type=importmap>${JSON.stringify({ imports })}</script>`;
  const given = map({ 'lib/': 'http://cdn.test/l/', 'unused/': '/u/', '/js/b.js': '/js/b-1f.js' });
  const { adjusted, counts } = await reapAfter('/', {
    '/': { body: `${given.replace('lib/', 'lib\\/')}<script type=module src=js/a.js></script>` },
    '/js/a.js': script('import "./b.js"; import "lib/deep/x.js"'),
    '/js/b-1f.js': script(),
    'http://cdn.test/l/deep/x.js': script(),
  });
  expect(counts).toMatchObject({ new: 4 });
  expect(counts.failed ?? 0).toBe(0);
  expect(adjusted['h.test/js/a.js']).toBe('import "./b-1f.js"; import "lib/deep/x.js"');
  expect(adjusted['h.test/index.html'].replace('\\', '')).toContain(
    map({ 'lib/': '../cdn.test/l/', 'unused/': `${H}/u/`, '/js/b.js': './js/b-1f.js' }),
  );
});

test.each(['a.png?w=1&amp;token=s3cret', 'a.png;jsessionid=s3cret', '//me:s3cret@h.test/a.png'])(
  'a manifest keeps no secret of the link %s, and still knows its page from an edited one',
  async (link) => {
    const site = { '/': { body: `<img src="${link}"><a href=/plain>` }, '/plain': page('/?page=2') };
    const rig = await startRig((path) => site[path] ?? { body: 'x', type: 'image/png' });
    const id = await rig.begin('/');
    const { adjusted } = await rig.result();
    const { entries, manifest } = exportOf(rig.storage, await readSite(rig.storage, id), true);
    while (!(await entries.next()).done);
    const parts = [];
    for await (const part of manifest('m.json').read()) parts.push(part);
    const text = Buffer.concat(parts).toString();
    expect(text).not.toContain('s3cret');

    const records = parseManifest(text, 'm.json').files;
    const recordOf = (path) => records.find(({ url }) => url === H + path);
    expect(recordOf('/plain').undo).toHaveLength(1);
    expect(await isUnedited(new Blob([adjusted['h.test/index.html']]), recordOf('/'))).toBe(true);
    expect(await isUnedited(new Blob(['edited']), recordOf('/'))).toBe(false);
  },
);
