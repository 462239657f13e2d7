import fc from 'fast-check';
import { expect, test } from 'vitest';
import { H, page, startRig } from './crawl-rig';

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
      expect([counts.waiting, counts.new + (counts.skipped ?? 0)]).toEqual([0, Object.keys(expected).length]);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a detour of the start, for a session or for maintenance, does not move the scope', async () => {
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
  expect((await rig.result()).outcomes).toMatchObject({ '/docs/a': 'unchanged', '/blog': 'scope' });
});

test('a stored file outlasts a login page, and a large one lasts until its successor is whole', async () => {
  const zip = (letter, size) => ({ body: letter.repeat(size), type: 'application/zip', etag: `"${letter}"` });
  const site = {
    '/': page('a.zip', 'big.zip'),
    '/a.zip': zip('a', 9),
    '/big.zip': zip('b', 1.1e6),
    '/login': page(),
  };
  let refusesRanges = false;
  const rig = await startRig((path, { range }) => (range && refusesRanges ? { status: 403 } : site[path]));
  await rig.begin('/');
  const { contents } = await rig.result();

  Object.assign(site, { '/a.zip': { to: '/login' }, '/big.zip': zip('c', 1.2e6) });
  refusesRanges = true;
  await rig.begin('/');
  expect(await rig.result()).toMatchObject({ contents, outcomes: { '/a.zip': 'failed' } });

  refusesRanges = false;
  await rig.begin('/');
  expect((await rig.result()).contents['/big.zip']).toBe(site['/big.zip'].body);
  await rig.engine.commands.remove({ targets: 'all' });
  expect(await rig.chunks()).toBe(0);
});

test('a download that the user already has is shared, and neither replaced nor taken for the page behind it', async () => {
  const site = {
    '/docs': { to: '/docs/' },
    '/docs/': page('a.txt'),
    '/docs/a.txt': { body: 'old', type: 'text/plain' },
  };
  const rig = await startRig((path) => site[path]);
  await rig.engine.commands.add({ files: [{ url: `${H}/docs` }, { url: `${H}/docs/a.txt` }] });
  await expect.poll(() => rig.working(), { timeout: 30_000 }).toEqual([]);
  site['/docs/a.txt'].body = 'new';
  await rig.begin('/docs');
  expect((await rig.result()).contents).toEqual({ '/docs/': site['/docs/'].body, '/docs/a.txt': 'old' });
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
  const { counts, outcomes } = await rig.result();
  expect(counts.new).toBe(10);
  expect(Object.values(outcomes)).toContain('addresses');
});
