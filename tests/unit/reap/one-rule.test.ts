import fc from 'fast-check';
import { expect, test } from 'vitest';
import { H, page, sha256, startRig } from './crawl-rig';

const PAGES = ['/d/', '/d/a.html', '/d/b.html', '/d/c', '/d/sub/', '/other.html'];
const FILES = {
  '/d/s.css': 'text/css',
  '/d/i.png': 'image/png',
  '/d/a.zip': 'application/zip',
  '/d/big.zip': 'application/zip',
  '/d/LICENSE': 'text/plain',
};
const PATHS = [...PAGES, ...Object.keys(FILES)];
const BIG = 'x'.repeat(2 ** 20);

const path = fc.constantFrom(...PATHS, '/d/sub/index.html', '/d/never.html');
const version = fc.record({
  links: fc.array(path, { minLength: 2, maxLength: 6 }),
  text: fc.nat(2),
  tagged: fc.boolean(),
});
const trouble = fc.oneof(
  fc.constantFrom({ status: 404 }, { status: 403 }, { to: '/login' }),
  fc.constantFrom(...PAGES).map((to) => ({ to })),
);
const options = fc.constantFrom(
  {},
  {},
  { scope: 'host' },
  { depth: 1 },
  { types: ['images'] },
  { maxBytes: 1000 },
  { never: ['b.html'] },
  { purpose: 'collect', types: ['archives'] },
);
const edit = fc.record({
  edit: fc.constantFrom(...PATHS),
  to: fc.oneof({ weight: 2, arbitrary: version }, trouble),
});
const step = fc.oneof(
  { weight: 5, arbitrary: edit },
  { weight: 2, arbitrary: fc.record({ refresh: options, restartAfter: fc.option(fc.nat(8)) }) },
  fc.record({ pause: options, after: fc.nat(10) }),
  fc.record({ overlap: fc.constantFrom('/d/a.html', '/d/sub/'), options }),
  fc.record({ download: fc.constantFrom('/d/a.zip', '/d/big.zip', '/d/s.css'), startOver: fc.boolean() }),
  fc.constant({ restart: true }),
);

function replyOf(site, asked) {
  if (asked === '/robots.txt') return { body: 'User-agent: *\nAllow: /', type: 'text/plain' };
  if (asked === '/login') return page();
  const at = asked.replace(/index\.html$/, '');
  const { links, text, tagged } = site[at] ?? {};
  if (!links) return site[at];
  const markup = links.map((link) => (/png|css/.test(link) ? `<img src="${link}">` : `<a href="${link}">`));
  const content =
    at === '/d/big.zip'
      ? BIG
      : at === '/d/s.css'
        ? 'p { background: url(i.png) }'
        : FILES[at]
          ? ''
          : markup.join('');
  const body = `${content} ${at} ${text}`;
  return { body, type: FILES[at], etag: tagged ? `"${sha256(body)}"` : undefined };
}

const hashes = (contents) =>
  Object.fromEntries(Object.entries(contents).map(([name, text]) => [name, sha256(text)]));

function expectAsFresh(result, fresh, earlier, site) {
  const contents = hashes(result.contents);
  const kept = result.addresses.filter(({ problem, url }) => problem && contents[url.replace(H, '')]);
  for (const { url } of kept) {
    expect(contents[url.replace(H, '')]).toBe(earlier[url.replace(H, '')]);
    delete contents[url.replace(H, '')];
  }
  // Behind a page that cannot be read, a fresh reap finds nothing. This one has the site's present files.
  const hasUnread = result.addresses.some(
    ({ problem, orphan }) => problem && problem.kind !== 'not-found' && !orphan,
  );
  const behind = hasUnread ? Object.keys(contents).filter((name) => !(name in fresh.contents)) : [];
  const present = Object.fromEntries(behind.map((name) => [name, replyOf(site, name).body]));
  expect(contents).toEqual(hashes({ ...fresh.contents, ...present }));
  if (kept.length + behind.length === 0) expect(hashes(result.adjusted)).toEqual(hashes(fresh.adjusted));

  const outcomes = Object.fromEntries(
    result.addresses.map(({ url, outcome }) => [url.replace(H, ''), outcome]),
  );
  for (const [name, hash] of Object.entries(contents))
    expect([name, outcomes[name]]).toEqual([
      name,
      !earlier[name] ? 'new' : earlier[name] === hash ? 'unchanged' : 'changed',
    ]);
  for (const name of Object.keys(earlier).filter((other) => !contents[other]))
    expect(['gone', 'failed', 'moved', 'unlinked', 'skipped', 'followed']).toContain(outcomes[name]);
  const { new: added = 0, changed = 0, unchanged = 0 } = result.counts;
  if (behind.length === 0) expect(added + changed + unchanged).toBe(Object.keys(fresh.adjusted).length);
}

test('after any history, a reap exports what a fresh one does, and reports the difference from its last finished run', async () => {
  const versions = fc.tuple(...PATHS.map(() => version));
  await fc.assert(
    fc.asyncProperty(
      versions,
      fc.array(step, { minLength: 6, maxLength: 14 }),
      options,
      async (first, steps, last) => {
        const site = Object.fromEntries(PATHS.map((name, index) => [name, first[index]]));
        const serve = (asked) => replyOf(site, asked);
        const rig = await startRig(serve);
        const lastRuns = {};

        async function check(id, chosen) {
          const earlier = lastRuns[id] ?? {};
          let result = await rig.result(id);
          if (result.problem?.kind === 'site-shrunk') {
            expect(hashes(result.contents)).toEqual(earlier);
            result = await rig.result(await rig.begin('/d/', chosen, false, true));
          }
          // Each rig keeps the database that it opened.
          const other = await startRig(serve);
          await other.begin('/d/', chosen);
          const fresh = await other.result();
          await other.stop();
          expect(result.state).toBe(fresh.state);
          if (result.state !== 'complete') return;
          expectAsFresh(result, fresh, earlier, site);
          lastRuns[id] = hashes(result.contents);
        }
        async function begin(chosen, requests) {
          const count = rig.requested.length + requests;
          const id = await rig.begin('/d/', chosen);
          await rig.until(
            async () => rig.requested.length >= count || (await rig.reap(id)).status.state !== 'running',
          );
          return id;
        }

        for (const next of [{ refresh: {} }, ...steps, { refresh: last }]) {
          if (next.edit) site[next.edit] = next.to;
          if (next.restart) await rig.restart();
          if (next.overlap) await rig.result(await rig.begin(next.overlap, next.options));
          if (next.download) {
            await rig.commands().add({ files: [{ url: H + next.download }] });
            if (next.startOver) await rig.commands().startOver({ key: H + next.download });
            await rig.until(async () => (await rig.working()).every(({ status }) => status.problem));
          }
          if (next.pause) {
            const id = await begin(next.pause, next.after);
            await rig.commands().pause({ targets: { groups: [id] } });
            if ((await rig.reap(id)).status.state === 'complete') await check(id, next.pause);
          }
          if (next.refresh) {
            const id = await begin(next.refresh, next.restartAfter ?? 0);
            if (next.restartAfter) await rig.restart();
            await check(id, next.refresh);
          }
        }
        await rig.commands().remove({ targets: 'all' });
        expect(await rig.storedParts()).toBe(0);
        await rig.stop();
      },
    ),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 25), endOnFailure: true },
  );
}, 600_000);
