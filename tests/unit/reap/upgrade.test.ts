import { crc32 } from 'hash-wasm';
import { openDB } from 'idb';
import { expect, test } from 'vitest';
import { DEFAULT_REAP_OPTIONS } from '../../../src/model/jobs/reap';
import { DATABASE_NAME, MIGRATIONS } from '../../../src/storage/idb/schema';
import { H, page, sha256, startRig } from './crawl-rig';

const id = `reap:${H}/`;
const zip = (letter) => ({ body: letter.repeat(1.2e6), type: 'application/zip', etag: `"${letter}"` });

/** A download as storage version 1 held a reaped file, with its first `size` bytes. */
async function putFile(
  db,
  path,
  { body, type = 'text/html', etag },
  { size = body.length, generation = 0, ...rest } = {},
) {
  const url = H + path;
  const bytes = new TextEncoder().encode(body.slice(0, size));
  await db.put('chunks', { start: 0, source: 0, blob: new Blob([bytes]), crc: await crc32(bytes) }, [
    url,
    generation,
    0,
  ]);
  await db.put('members', { group: id, url, path });
  const download = {
    ...{
      url,
      generation,
      name: path.slice(1),
      listed: false,
      groups: [id],
      order: 1,
      addedAt: 1,
      elapsedMs: 0,
    },
    ...{ total: body.length, stored: [{ start: 0, end: size }], suspect: [], seams: [], doubts: [], firm: 0 },
    ...(size === body.length
      ? { state: 'complete', proof: 'consistent', sha256: sha256(body) }
      : { state: 'paused' }),
    sources: [{ url, route: 'relay' }],
    version: { type, etag, place: url, seenAt: 1 },
    trustLength: true,
    checksumSought: true,
    ...rest,
  };
  await db.put('downloads', download);
  return download;
}

test('a reap of storage version 1 opens whole, finishes its large file and refreshes', async () => {
  const site = { '/': { ...page('gone', 'big.zip'), etag: '"1"' }, '/big.zip': zip('b') };
  const fetched = [];
  const rig = await startRig(
    (path, { range, headers }) => (
      fetched.push([path, range?.start ?? headers?.['if-none-match']]),
      site[path]
    ),
    async () => {
      const db = await openDB(DATABASE_NAME, 1, { upgrade: (fresh) => MIGRATIONS[0](fresh) });
      await putFile(db, '/', site['/']);
      await putFile(db, '/gone', { body: 'kept' });
      const previous = await putFile(db, '/big.zip', zip('a'));
      await putFile(db, '/big.zip', zip('b'), { size: 1e6, generation: 1, previous });
      const crawl = { state: 'done', run: 2, root: `${H}/`, counts: { unchanged: 1, gone: 1, changed: 1 } };
      const tally = { files: 3, stored: 0, total: 0, states: { complete: 2, paused: 1 }, proofs: {} };
      await db.put('groups', { id, name: 'h.test', order: 1, addedAt: 1, tally, crawl });
      await db.put('reaps', { ...crawl, id, start: `${H}/`, options: DEFAULT_REAP_OPTIONS, cookies: [] });
      const link = { reap: id, role: 'link', depth: 1, from: `${H}/`, kept: true };
      await db.put('addresses', { ...link, url: `${H}/`, role: 'start', depth: 0, outcome: 'unchanged' });
      await db.put('addresses', {
        ...link,
        url: `${H}/gone`,
        outcome: 'gone',
        problem: { kind: 'not-found' },
      });
      await db.put('addresses', { ...link, url: `${H}/big.zip`, outcome: 'changed' });
      db.close();
    },
  );
  const contents = { '/': site['/'].body, '/gone': 'kept', '/big.zip': zip('a').body };
  expect(await rig.result(id)).toMatchObject({ state: 'paused', contents });

  await rig.commands().resume({ targets: { groups: [id] } });
  contents['/big.zip'] = zip('b').body;
  expect(await rig.result(id)).toMatchObject({
    state: 'complete',
    contents,
    counts: { changed: 1, gone: 1 },
  });
  expect(fetched.filter(([path, start]) => path !== '/robots.txt' && !(start > 0))).toEqual([]);

  await rig.begin('/');
  expect(await rig.result()).toMatchObject({ contents, counts: { unchanged: 2, gone: 1 } });
  expect(fetched).toContainEqual(['/', '"1"']);
  expect(await rig.database.use((db) => db.get('groups', id))).toMatchObject({ tally: { files: 3 } });
  await rig.commands().remove({ targets: { groups: [id] } });
  expect(await rig.storedParts()).toBe(0);
});
